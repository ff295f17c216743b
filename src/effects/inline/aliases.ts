const MODULES = '(fs|path|child_process)';
const REQUIRED = new RegExp(String.raw`\brequire\(['"](?:node:)?${MODULES}[\w/-]*['"]\)`, 'g');
const IMPORTED = new RegExp(String.raw`(?<=\bfrom ?)['"](?:node:)?${MODULES}[\w/-]*['"]`, 'g');

/** Each gives a list of names, such as `a, b as c`, and the module that they come from, if any. */
const IMPORTS = [
  /\bfrom (?<module>os|shutil|subprocess|pathlib) import (?<names>\([\w\s,]{1,500}\)|[\w ,]{1,500})/g,
  /(?<=^|[;\n])[ \t]*import (?<names>\w[\w ,]{0,500})(?=[;\n]|$)/g,
  new RegExp(String.raw`\{(?<names>[\w\s,:]{1,500})\} ?(?:=|from) *(?<module>${MODULES})\b`, 'g'),
];
const RENAMED_MODULE = new RegExp(
  String.raw`\b(?:const|let|var|import|as) (\w+) ?(?:=|from) *${MODULES}(?:\.promises)?(?![\w.(])`,
  'g',
);

/** A script in which each of Node's modules that matter here stands as a bare name, and no longer as a string. */
export function withBareModules(source: string): string {
  return source.replace(REQUIRED, '$1').replace(IMPORTED, ' $1');
}

/** Code, its strings set aside, in which what it imports goes by its full name: `sh.move(` becomes `shutil.move(`. */
export function withFullNames(code: string): string {
  const fullNames = new Map<string, string>();
  for (const { groups: { names = '', module } = {} } of IMPORTS.flatMap((pattern) => [...code.matchAll(pattern)])) {
    for (const [, name = '', alias = name] of names.matchAll(/(\w+)(?:(?: +as +|: ?)(\w+))?/g)) {
      fullNames.set(alias, module ? `${module}.${name}` : name);
    }
  }
  for (const [, alias = '', module = ''] of code.matchAll(RENAMED_MODULE)) fullNames.set(alias, module);
  return code.replace(/(?<![\w.$])\w+(?=[.(])/g, (name) => fullNames.get(name) ?? name);
}
