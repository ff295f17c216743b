/** Each language with the endings of its source files. */
export const LANGUAGES: Record<string, string[]> = {
  TypeScript: ['.ts', '.tsx', '.mts', '.cts'],
  JavaScript: ['.js', '.jsx', '.mjs', '.cjs'],
  Python: ['.py'],
  Go: ['.go'],
  Rust: ['.rs'],
  Java: ['.java'],
  Kotlin: ['.kt'],
  Scala: ['.scala'],
  Ruby: ['.rb'],
  PHP: ['.php'],
  'C#': ['.cs'],
  'C++': ['.cc', '.cpp', '.cxx', '.hpp'],
  C: ['.c'],
  Swift: ['.swift'],
  Dart: ['.dart'],
  Elixir: ['.ex', '.exs'],
  Shell: ['.sh', '.bash'],
  SQL: ['.sql'],
  Terraform: ['.tf'],
};

/** Each framework with the packages that show it. One that builds on another comes before it. */
export const FRAMEWORKS: Record<string, string[]> = {
  'Next.js': ['next'],
  Nuxt: ['nuxt'],
  NestJS: ['@nestjs/core'],
  Astro: ['astro'],
  'React Native': ['react-native'],
  Electron: ['electron'],
  Django: ['django'],
  FastAPI: ['fastapi'],
  Flask: ['flask'],
  Rails: ['rails'],
  Laravel: ['laravel/framework'],
  Symfony: ['symfony/framework-bundle'],
  Spring: ['org.springframework'],
  Angular: ['@angular/core'],
  Svelte: ['svelte'],
  Vue: ['vue'],
  React: ['react'],
  Express: ['express'],
  Fastify: ['fastify'],
  Hono: ['hono'],
  Gin: ['github.com/gin-gonic/gin'],
  Axum: ['axum'],
  Actix: ['actix-web'],
  PyTorch: ['torch'],
};

/** The frameworks among some packages. A Java group counts with all that is under it. */
export function frameworksAmong(packages: readonly string[]): string[] {
  const names = new Set(packages.map((name) => name.toLowerCase().replace(/^(\w+\.\w+)(\.[\w.-]+)?:.*/, '$1')));
  return Object.keys(FRAMEWORKS).filter((framework) => FRAMEWORKS[framework]?.some((name) => names.has(name)));
}

/** Names that are also everyday words count only with their capital. */
const EVERYDAY = /^(Go|C|Shell|Swift|Dart|React|Express|Spring|Rails|Gin)$/;

/** Those of the names that a text mentions as whole words. */
export function mentioned(names: readonly string[], text: string): string[] {
  return names.filter((name) => {
    const word = name.replace(/[.+]/g, '\\$&');
    return new RegExp(`(?<!\\w)${word}(?![\\w+#])`, EVERYDAY.test(name) ? '' : 'i').test(text);
  });
}
