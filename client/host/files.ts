import { createContext } from 'react'

export type OpenFile = (absolutePath: string, line?: number) => void

/** Absent where the host cannot show a file. */
export const OpenFileContext = createContext<OpenFile | undefined>(undefined)

/** The host's name for a file. It is relative inside the workspace, as the host's own links are, so both share a tab. */
export function fileAddress(sessionId: string, workspace: string | undefined, absolutePath: string) {
  const [path, folder] = [absolutePath.replaceAll('\\', '/'), `${workspace?.replaceAll('\\', '/')}/`]
  const segments = [sessionId, ...(path.startsWith(folder) ? path.slice(folder.length) : path).split('/')]
  return `dsh-resource://file/session/${segments.map(encodeURIComponent).join('/').replaceAll('%3A', ':')}`
}
