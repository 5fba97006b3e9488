// Every test in ../host installs the packed tarball with pnpm 10.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { ADDON_FILE } from '../../plugin/addon.js'
import { packageFor, PLATFORMS } from '../../plugin/platforms.js'
import { readJson } from '../../scripts/lib/files.js'
import { packPlugin } from '../../scripts/lib/pack.js'
import { ROOT } from '../../scripts/lib/paths.js'
import { capture, npm } from '../../scripts/lib/run.js'
import { addWithPnpm, assertAnswersFromNpm, assertAnswersInDsh } from '../support/installers.js'
import { createRig } from '../support/rig.js'

test('the packed tarball works in dsh through pnpm 12, and as a command through npm', async (t) => {
  const [rig, tarball] = [await createRig(t, { plugins: [] }), await packPlugin()]
  await addWithPnpm(rig, '12', tarball)
  await assertAnswersInDsh(rig)
  await assertAnswersFromNpm(rig, [tarball])
})

test('a release works as one tarball, and as the package for all platforms with the one for this', async (t) => {
  const rig = await createRig(t, { plugins: [] })
  const libc = process.report.getReport().header.glibcVersionRuntime ? 'glibc' : 'musl'
  const here = PLATFORMS.find(
    (it) => it.os === process.platform && it.cpu === process.arch && (it.libc ?? libc) === libc,
  )
  const [addons, out] = ['addons', 'release'].map((name) => path.join(rig.dir, name))
  fs.cpSync(ADDON_FILE, path.join(addons, here.name, 'throughline.node'), { dereference: true })
  await capture(process.execPath, [path.join(ROOT, 'scripts', 'release.js'), addons, out])
  const tarballsIn = (name) => fs.readdirSync(path.join(out, name)).map((file) => path.join(out, name, file))

  await addWithPnpm(rig, '10', tarballsIn('whole')[0])
  await assertAnswersInDsh(rig)

  const modules = await assertAnswersFromNpm(rig, tarballsIn('npm'))
  const manifest = readJson(path.join(modules, 'dsh-throughline', 'package.json'))
  assert.deepEqual(manifest.optionalDependencies, { [packageFor(here)]: manifest.version })
  assert.equal(manifest.scripts, undefined)
  assert.ok(!fs.existsSync(path.join(modules, 'dsh-throughline', 'throughline.node')))
})

test('npm leaves out an addon that is only linked, as an unoptimised one is', async (t) => {
  const rig = await createRig(t, { plugins: [] })
  const { name, version, files } = readJson(path.join(ROOT, 'package.json'))
  const manifest = JSON.stringify({ name, version, files })
  const cwd = rig.project({ 'package.json': manifest, 'throughline.dev.node': 'unoptimised' })
  fs.symlinkSync('throughline.dev.node', path.join(cwd, 'throughline.node'))
  const listing = await npm(['pack', '--dry-run', '--json'], { cwd })
  assert.match(listing, /"package\.json"/)
  assert.doesNotMatch(listing, /\.node"/)
})

test('the release workflow builds every platform', () => {
  const workflow = fs.readFileSync(path.join(ROOT, '.github', 'workflows', 'release.yml'), 'utf8')
  const built = Array.from(workflow.matchAll(/\{ platform: ([\w-]+),/g), ([, name]) => name)
  assert.deepEqual(built.sort(), PLATFORMS.map(({ name }) => name).sort())
})
