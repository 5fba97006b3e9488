// Builds the JavaScript that dsh loads into `dist/`.
import fs from 'node:fs'
import path from 'node:path'
import { readJson } from './files.js'
import { ensureDevDependencies } from './packages.js'
import { ROOT } from './paths.js'

const DIST = 'dist'
const ROWS = {
  memory: 'index.js',
  budget: 'plugin/budget/index.js',
  judge: 'plugin/judge/index.js',
  git: 'plugin/git/index.js',
}

export async function buildBundles() {
  await ensureDevDependencies()
  const { build } = await import('esbuild')
  const { name } = readJson(path.join(ROOT, 'package.json'))
  const common = /** @type {const} */ ({
    absWorkingDir: ROOT,
    outdir: DIST,
    bundle: true,
    charset: 'utf8',
    write: false,
  })
  const results = await Promise.all([
    // Each module costs dsh's boot some time. All lie one folder deep, as `plugin/addon.js` expects of itself.
    build({ ...common, entryPoints: ROWS, format: 'esm', platform: 'node', splitting: true }),
    // The panel is one classic script. React is the host's.
    build({
      ...common,
      entryPoints: { client: 'client/index.tsx' },
      format: 'cjs',
      target: 'es2022',
      external: ['react', 'react/jsx-runtime'],
      loader: { '.css': 'text' },
      banner: { js: `window.__ModuleLoader__.load({ id: '${name}', factory(require) {\nconst module = {};` },
      footer: { js: 'return module.exports;\n} });' },
    }),
  ])
  replaceDist(results.flatMap((result) => result.outputFiles))
}

/**
 * Leaves a file that is right alone, since a test in another process may be packing it.
 * @param {{ path: string, text: string }[]} files
 */
function replaceDist(files) {
  const dist = path.join(ROOT, DIST)
  fs.mkdirSync(dist, { recursive: true })
  for (const old of fs.readdirSync(dist).map((name) => path.join(dist, name))) {
    if (!files.some((file) => file.path === old && file.text === fs.readFileSync(old, 'utf8'))) fs.rmSync(old)
  }
  for (const file of files) if (!fs.existsSync(file.path)) fs.writeFileSync(file.path, file.text)
}
