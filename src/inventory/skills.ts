import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Fields, textOf } from './client-json.ts';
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
    const own = place.plugin === undefined ? [] : markdownFiles(survey, join(place.path, 'SKILL.md'));
    if (own.length > 0) return own.map((file) => skill(survey, place, [statedName(file)], file));
    return namesIn(survey, place.path).flatMap((name) => {
      return markdownFiles(survey, join(place.path, name, 'SKILL.md')).map((file) =>
        skill(survey, place, [name], file),
      );
    });
  });
  return switchedOn(survey, skills);
}

/** A skill that a plugin points at directly goes by the name in its header. */
function statedName({ path, text }: MarkdownFile): string {
  const parsed = parseFrontmatter(text);
  return (parsed.problem === undefined && textOf(parsed.value.fields.name)) || basename(dirname(path));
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
    const skillFolders = files.filter(({ stem }) => stem === 'SKILL').map(({ path }) => dirname(path));
    return files.flatMap((file) => {
      if (file.stem === 'SKILL') return skill(survey, place, file.within, file);
      const supportsSkill = skillFolders.includes(dirname(file.path));
      return supportsSkill ? [] : skill(survey, place, [...file.within, file.stem], file);
    });
  });
  return switchedOn(survey, commands);
}

function skill(survey: Survey, { scope, plugin }: Place, route: string[], { path, text }: MarkdownFile): Skill {
  const parsed = parseFrontmatter(text);
  if (parsed.problem !== undefined) survey.skip(path, `${parsed.problem}, so it loads with no description`);
  const { fields, body } = parsed.problem === undefined ? parsed.value : { fields: {} as Fields, body: '' };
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
