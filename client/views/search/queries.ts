import { useEffect, useState } from 'react'
import type { Arguments, Name } from '../../host/channel'
import { poll, useQuery } from '../../state/data'

const POLL_MS = 500

/** For what the pulse does not cover. */
export function usePolled<N extends Name>(endpoint: N, args: Arguments<N>) {
  const [tick, setTick] = useState(0)
  useEffect(() => poll(async () => setTick((last) => last + 1), POLL_MS), [])
  return useQuery(endpoint, args, tick)
}

/** An answer that cites files. It is asked again when one of them changes, or the index with its `edition`. */
export function useCitingQuery<N extends 'search' | 'usages' | 'outline'>(
  endpoint: N,
  args: Arguments<N>,
  edition: string,
) {
  const [attempt, setAttempt] = useState(0)
  const [cited, setCited] = useState('[]')
  const stamp = usePolled('stamp', { files: JSON.parse(cited) })
  const query = useQuery(endpoint, args, `${edition} ${attempt} ${stamp.value}`)
  const citedNow = JSON.stringify(Object.keys(query.value?.cited ?? {}))
  if (citedNow !== cited) setCited(citedNow)
  return { query, onRetry: () => setAttempt(attempt + 1) }
}
