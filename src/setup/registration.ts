import { dirname } from 'node:path';
import { clientDir } from '../base/home.ts';
import { installedPlugin, OWN_NAME } from '../inventory/plugins.ts';
import { Survey } from '../inventory/survey.ts';

/** The plugin is its own marketplace. */
export const PLUGIN_ID: string = `${OWN_NAME}@${OWN_NAME}`;

/** The person's own files, with no project's on top. */
export function personalSurvey(): Survey {
  return new Survey(dirname(clientDir()));
}

/** The folder that the client loads the plugin from, once it is registered. */
export function registeredRoot(): string | undefined {
  return installedPlugin(personalSurvey(), PLUGIN_ID)?.root;
}
