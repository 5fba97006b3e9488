// Seeded damage, for the readers that only the whole addon reaches. As in the Rust tests, THROUGHLINE_FUZZ=n gives
// other seeds and `n` times the rounds.
import { createHash } from 'node:crypto'

const SCALE = Number(process.env.THROUGHLINE_FUZZ) || 1
const TROUBLE = [...'\n\r\t "\'`\\#-=:,{}[]()<>*&/\x1e\x1féİ中😀\ufeff', '\r\n', '```', '<!--', '-1', '9'.repeat(20)]

export function createFuzzer(seed) {
  let drawn = 0
  const below = (bound) => createHash('sha1').update(`${seed} ${SCALE} ${drawn++}`).digest().readUInt32LE() % bound
  const choice = (items) => items[below(items.length)]

  /** `sample` with a few stretches lost, repeated or replaced. */
  function mutated(sample) {
    const characters = [...sample]
    for (let edits = 1 + below(5); edits > 0; edits--) {
      const [start, length] = [below(characters.length + 1), below(40)]
      const repeated = Array(below(30)).fill(characters.slice(start, start + length))
      characters.splice(
        start,
        ...choice([[length], [0, ...repeated.flat()], [0, choice(TROUBLE)], [1, choice(TROUBLE)]]),
      )
    }
    return characters.join('')
  }

  return { choice, mutated, rounds: (usual) => Array(usual * SCALE).keys() }
}
