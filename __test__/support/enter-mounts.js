// The command line, run among the private mounts that `NSENTER` names.
import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'

const cli = fileURLToPath(new URL('../../bin/throughline.js', import.meta.url))
const args = [...JSON.parse(process.env.NSENTER), `--wd=${process.cwd()}`, process.execPath, cli]
process.exitCode = spawnSync('nsenter', [...args, ...process.argv.slice(2)], { stdio: 'inherit' }).status ?? 1
