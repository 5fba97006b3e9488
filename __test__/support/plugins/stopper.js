// A plugin that presses Stop, once, while the other plugins are deciding about a tool call.
export function apply(ctx) {
  let stopped = false
  const stopOnce = (exec) => {
    if (!stopped) exec.agent.cancel({ kind: 'user' })
    stopped = true
  }
  ctx.on(
    'tools/pre-execute',
    (exec, next) => {
      const deciding = next()
      stopOnce(exec)
      return deciding
    },
    { prepend: true },
  )
}
