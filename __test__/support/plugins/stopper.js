// A plugin that presses Stop, once, while the other plugins are deciding about a tool call or its result.
export function apply(ctx, config) {
  let stopped = false
  const stopOnce = (exec) => {
    if (!stopped) exec.agent.cancel({ kind: 'user' })
    stopped = true
  }
  ctx.on(
    config?.at ?? 'tools/pre-execute',
    (exec, ...rest) => {
      const deciding = rest.at(-1)()
      stopOnce(exec)
      return deciding
    },
    { prepend: true },
  )
}
