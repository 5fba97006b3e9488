import { join } from 'node:path'
import { loadAddon } from './addon.js'
import { messageOf } from './failures.js'

/** @import { Context, LoaderEntry, Patch } from './host.js' */

/**
 * What the user has filed for a row of ours under ids other than its own.
 *
 * It is read from the patch entries rather than from the old plugin's row. That row is gone once the plugin is removed,
 * and while it exists it cannot tell the user's values from the defaults its package inserted.
 * @param {Context} ctx
 * @param {string} oldId the row id of the plugin that ours replaces
 */
export function inheritedConfig(ctx, oldId) {
  /** @type {string[]} */
  const problems = []
  try {
    const entries = appliedPatches(ctx, problems).filter((patch) => patch?.id && !patch.insert && 'config' in patch)
    // Each entry replaces the whole config, so only the last one counts.
    const override = entries.findLast((patch) => patch.id === oldId)
    const config = override && evaluatedConfig(ctx, override, problems)
    // The engine keeps a folder out even if it was excluded under a mistaken id.
    const withRoots = entries.filter((patch) => Object(patch.config).roots)
    const patches = withRoots.map((patch) => ({ id: patch.id, config: evaluatedConfig(ctx, patch, []) }))
    return { config, patches, problems }
  } catch (error) {
    return { patches: [], problems: [`Overrides under the row id ${oldId} could not be read: ${messageOf(error)}`] }
  }
}

/**
 * An entry's config, with the value of each `!!js` expression in its place.
 * @param {Context} ctx
 * @param {Patch} patch
 * @param {string[]} problems
 * @returns {unknown}
 */
function evaluatedConfig(ctx, { id, config }, problems) {
  const text = JSON.stringify(config, (key, value) => {
    if (typeof value?.__jsExpr !== 'string') return value
    try {
      return ctx.fiber.entry?.evaluate(value.__jsExpr)
    } catch (error) {
      problems.push(`${key} under the row id ${id} is ignored: ${messageOf(error)}`)
      return undefined
    }
  })
  return text && JSON.parse(text)
}

/**
 * The patch entries that dsh was given, in its order: the profile's, the home's, then `--patch` overlays.
 * @param {Context} ctx
 * @param {string[]} problems
 * @returns {Patch[]}
 */
function appliedPatches(ctx, problems) {
  const profile = ctx.get('profileContext')
  if (!profile) return patchesAbove(ctx.fiber.entry)
  // Hosts with this service merge the entries before any plugin loads, and drop those whose row does not exist.
  const fromFiles = [profile.patchPath, join(profile.home, 'cordis.patch.yml')].flatMap((file) => {
    try {
      return JSON.parse(loadAddon().readPatch(file))
    } catch (error) {
      problems.push(`${file} could not be searched for overrides under an old row id: ${messageOf(error)}`)
      return []
    }
  })
  return [...fromFiles, ...profile.overlays]
}

/**
 * On earlier hosts, the entries are the config of the loader entry that includes ours.
 * @param {LoaderEntry | undefined} entry
 * @returns {Patch[]}
 */
function patchesAbove(entry) {
  for (let above = entry?.parent.ctx.fiber.entry; above; above = above.parent.ctx.fiber.entry) {
    const patches = above.options.config?.patches
    if (Array.isArray(patches)) return patches
  }
  return []
}
