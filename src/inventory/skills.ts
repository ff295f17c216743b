import { existsSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { fieldsOf, textOf } from './client-json.ts';
import { parseFrontmatter } from './frontmatter.ts';
import { type MarkdownFile, markdownFiles, namesIn } from './markdown-files.ts';
import { componentPaths, declaredPaths, type Plugin } from './plugins.ts';
import { strongest } from './strongest.ts';
import type { Scope, Survey } from './survey.ts';

/** A skill or a command. */
export interface Skill {
  name: string;
  description: string;
  scope: Scope;
  plugin: string | undefined;
  path: string;
  /** Whether the model can start it. */
  forModel: boolean;
  /** Whether the person can type it. */
  forPerson: boolean;
}

interface Place {
  scope: Scope;
  path: string;
  plugin?: string;
}

export function surveySkills(survey: Survey): Skill[] {
  const places: Place[] = [...survey.plugins().flatMap(pluginSkillPlaces), ...survey.folders('skills')];
  const skills = places.flatMap((place) => {
    const isSkill = place.plugin !== undefined && existsSync(join(place.path, 'SKILL.md'));
    const folders = isSkill ? [place.path] : namesIn(survey, place.path).map((name) => join(place.path, name));
    return folders.flatMap((folder) => {
      return markdownFiles(survey, join(folder, 'SKILL.md')).map((file) =>
        skill(survey, place, [basename(folder)], file),
      );
    });
  });
  return switchedOn(survey, skills);
}

function pluginSkillPlaces(plugin: Plugin): Place[] {
  const usual = join(plugin.root, 'skills');
  const declared = declaredPaths(plugin, 'skills');
  // Several plugins may share a marketplace's root, each with its own part of the one skills folder.
  const sharesRoot = declared.length > 0 && ['.', './'].includes(String(plugin.manifest.source));
  const paths = sharesRoot ? declared : [usual, ...declared];
  const isOneSkill =
    !plugin.id.endsWith('@skills-dir') &&
    declared.length === 0 &&
    !existsSync(usual) &&
    existsSync(join(plugin.root, 'SKILL.md'));
  return (isOneSkill ? [plugin.root] : paths).map((path) => ({ scope: 'plugin', path, plugin: plugin.name }));
}

export function surveyCommands(survey: Survey): Skill[] {
  const places = survey.plugins().flatMap((plugin): Place[] => {
    return componentPaths(plugin, 'commands').map((path) => ({ scope: 'plugin', path, plugin: plugin.name }));
  });
  const commands = [...places, ...survey.folders('commands')].flatMap((place) => {
    const files = markdownFiles(survey, place.path);
    const skillFolders = files.filter(({ stem }) => stem === 'SKILL').map(({ path }) => dirname(path) + sep);
    return files.flatMap((file) => {
      if (file.stem === 'SKILL') return skill(survey, place, file.within, file);
      const supportsSkill = skillFolders.includes(dirname(file.path) + sep);
      return supportsSkill ? [] : skill(survey, place, [...file.within, file.stem], file);
    });
  });
  return switchedOn(survey, commands);
}

function skill(survey: Survey, { scope, plugin }: Place, route: string[], { path, text }: MarkdownFile): Skill {
  const parsed = parseFrontmatter(text);
  if (parsed.problem !== undefined) survey.skip(path, `${parsed.problem}, so it loads with no description`);
  const { fields, body } = parsed.problem === undefined ? parsed.value : { fields: fieldsOf({}), body: '' };
  return {
    name: (plugin ? [plugin, ...route] : route).join(':'),
    description: textOf(fields.description) ?? /[^#\s].{0,200}/.exec(body)?.[0] ?? '',
    scope,
    plugin,
    path,
    forModel: String(fields['disable-model-invocation']) !== 'true',
    forPerson: String(fields['user-invocable']) !== 'false',
  };
}

function switchedOn(survey: Survey, skills: Skill[]): Skill[] {
  const overrides = survey.merged('skillOverrides');
  return strongest(skills, ({ name }) => name).flatMap((found) => {
    const override = found.plugin ? undefined : overrides[found.name];
    return override === 'off' ? [] : { ...found, forModel: found.forModel && override !== 'user-invocable-only' };
  });
}
