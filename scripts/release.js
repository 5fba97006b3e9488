// Packs a release from built addons: node scripts/release.js ADDONS OUT, where ADDONS/<platform>/throughline.node exist.
//
// OUT/npm gets the package for all platforms and one that holds each addon, to be published together.
// OUT/whole gets a tarball for each platform that carries its own addon, and so needs no registry.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { ADDON_FILE } from '../plugin/addon.js'
import { packageFor, PLATFORMS } from '../plugin/platforms.js'
import { readJson } from './lib/files.js'
import { ROOT } from './lib/paths.js'
import { npm, script } from './lib/run.js'

const ADDON = path.basename(ADDON_FILE)

await script(async () => {
  const [addons, out] = process.argv.slice(2).map((dir) => path.resolve(dir))
  if (!addons || !out) throw new Error('Usage: node scripts/release.js ADDONS OUT')
  const built = PLATFORMS.filter((platform) => fs.existsSync(path.join(addons, platform.name, ADDON)))
  if (built.length === 0) throw new Error(`${addons} holds no <platform>/${ADDON}`)

  // A release is built already, so it has no scripts for a package manager to run or ask about.
  const manifest = { ...readJson(path.join(ROOT, 'package.json')), scripts: undefined, devDependencies: undefined }
  const { name, version, license, repository, engines } = manifest
  /** @type {string[]} */
  const names = [...manifest.files.filter((/** @type {string} */ file) => file !== ADDON), 'README.md', 'LICENSE']
  const common = names.map((file) => path.join(ROOT, file))

  for (const platform of built) {
    const addon = path.join(addons, platform.name, ADDON)
    const only = { os: [platform.os], cpu: [platform.cpu], libc: platform.libc && [platform.libc] }
    const description = `The native addon of ${name} for ${platform.name}`
    await pack(
      path.join(out, 'npm', `${packageFor(platform)}-${version}.tgz`),
      { name: packageFor(platform), version, description, license, repository, engines, main: ADDON, ...only },
      [addon, path.join(ROOT, 'LICENSE')],
    )
    await pack(path.join(out, 'whole', `${name}-${version}-${platform.name}.tgz`), { ...manifest, ...only }, [
      addon,
      ...common,
    ])
  }
  const optionalDependencies = Object.fromEntries(built.map((platform) => [packageFor(platform), version]))
  await pack(path.join(out, 'npm', `${name}-${version}.tgz`), { ...manifest, optionalDependencies }, common)
})

/**
 * @param {string} tarball
 * @param {object} manifest
 * @param {string[]} contents files and folders for the top of the package
 */
async function pack(tarball, manifest, contents) {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'throughline-release-'))
  try {
    for (const file of contents) fs.cpSync(file, path.join(cwd, path.basename(file)), { recursive: true })
    fs.writeFileSync(path.join(cwd, 'package.json'), JSON.stringify(manifest, null, 2))
    const packed = (await npm(['pack', '--silent'], { cwd })).trim()
    fs.cpSync(path.join(cwd, packed), tarball)
    console.log(tarball)
  } finally {
    fs.rmSync(cwd, { recursive: true, force: true })
  }
}
