// Builds the addon and the Rust tests for Windows x64 on Linux, with MinGW.
import fs from 'node:fs'
import path from 'node:path'
import { artifactsOf, libraryAmong } from '../lib/build.js'
import { cached } from '../lib/cache.js'
import { CACHE } from '../lib/paths.js'
import { capture, run } from '../lib/run.js'
import { onPath } from '../lib/system.js'

export const GCC = 'x86_64-w64-mingw32-gcc'
const TARGET = 'x86_64-pc-windows-gnu'

/**
 * Puts the addon into `checkout`, and returns the test programs with the folder of each one's crate.
 * @param {string} checkout
 */
export async function buildForWindows(checkout) {
  const env = {
    ...process.env,
    CARGO_TARGET_DIR: path.join(CACHE, 'windows', 'target'),
    CARGO_PROFILE_DEV_DEBUG: 'false',
    CARGO_ENCODED_RUSTFLAGS: `--sysroot=${await ensureSysroot()}`,
    LIBNODE_PATH: await ensureLibnode(),
  }
  // One command for both, so that the dependencies are compiled once, with one set of features.
  const artifacts = await artifactsOf(['build', '--lib', '--tests', '--target', TARGET], { cwd: checkout, env })
  await run('x86_64-w64-mingw32-strip', ['-o', path.join(checkout, 'throughline.node'), libraryAmong(artifacts)])
  return artifacts.flatMap(({ executable, manifest_path }) =>
    executable ? [{ program: executable, folder: path.dirname(manifest_path) }] : [],
  )
}

/**
 * Compiles a program that is one Rust file.
 * @param {string} source
 * @param {string} program
 */
export async function compileForWindows(source, program) {
  await run('rustc', ['--edition=2024', '--target', TARGET, '--sysroot', await ensureSysroot(), '-o', program, source])
}

/** A folder with Rust's standard library for Windows: the toolchain's own if it has one, else one built from source. */
async function ensureSysroot() {
  const own = (await capture('rustc', ['--print', 'sysroot'])).trim()
  if (fs.existsSync(path.join(own, 'lib', 'rustlib', TARGET))) return own
  const [, version = ''] = (await capture('rustc', ['--version'])).split(' ')
  if (!onPath('micromamba')) throw new Error(`Rust cannot build for Windows yet. Run: rustup target add ${TARGET}`)
  return cached(`windows/sysroot-${version}`, async (sysroot) => {
    console.error("Building Rust's standard library for Windows")
    const work = path.join(sysroot, 'work')
    await capture('micromamba', ['create', '-y', '-p', work, '-c', 'conda-forge', '--no-deps', `rust-src=${version}`])
    await buildStandardLibrary(path.join(work, 'lib/rustlib/src/rust/library'), sysroot)
    fs.rmSync(work, { recursive: true })
  })
}

/**
 * @param {string} source
 * @param {string} sysroot
 */
async function buildStandardLibrary(source, sysroot) {
  const [built, libraries] = [path.join(source, 'target'), path.join(sysroot, 'lib', 'rustlib', TARGET, 'lib')]
  const env = {
    ...process.env,
    // The standard library is written with unstable features.
    RUSTC_BOOTSTRAP: '1',
    CARGO_ENCODED_RUSTFLAGS: '-Zforce-unstable-if-unmarked',
    CARGO_TARGET_DIR: built,
  }
  await run('cargo', ['build', '--release', '--package', 'sysroot', '--target', TARGET], { cwd: source, env })
  fs.cpSync(path.join(built, TARGET, 'release', 'deps'), libraries, { recursive: true })
  for (const name of ['rsbegin', 'rsend']) {
    const args = ['--target', TARGET, '--emit=obj', '-o', path.join(libraries, `${name}.o`), `rtstartup/${name}.rs`]
    await run('rustc', args, { cwd: source, env })
  }
}

/** napi-build insists on a libnode.dll. An empty one will do, because napi looks its symbols up when it is loaded. */
function ensureLibnode() {
  return cached('windows/libnode', (cwd) => run(GCC, ['-shared', '-o', 'libnode.dll', '-xc', '/dev/null'], { cwd }))
}
