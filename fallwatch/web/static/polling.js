const PATIENCE_MS = 4000;

// Calls `work` again and again, never twice at once. `work` returns false to stop.
export async function repeat(everyMs, work) {
  while ((await work()) !== false) await new Promise((resolve) => setTimeout(resolve, everyMs));
}

// The answer as JSON, or undefined if the hub gave none.
export async function ask(path) {
  try {
    const response = await fetch(path, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (response.status === 401) location.assign("/sign-in");
    return response.ok ? await response.json() : undefined;
  } catch {
    return undefined;
  }
}

// A screen reader reads a live region out whenever it is written to, changed or not.
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
