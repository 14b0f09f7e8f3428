// What the page keeps in local storage, for src/programs/ui/host/web_store.rs.

const PREFIX = "gpulife/";

/** The entry that stands for the backup of a tab, or of a game. */
const BACKUP = /\.(mc|game)$/;

/** The locks that another of the browser's tabs had when this one loaded. @type {Set<string>} */
const claimedElsewhere = new Set();

/** Even looking at the storage throws where the user has turned it off. */
function storage() {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

/** Holds a lock until the page goes, if it is free. Only HTTPS and localhost have locks. @param {string} name */
const lock = (name) =>
  new Promise((resolve) => {
    const hold = (/** @type {unknown} */ granted) => (resolve(Boolean(granted)), granted && new Promise(() => {}));
    navigator.locks?.request(PREFIX + name, { ifAvailable: true }, hold).catch(() => resolve(true)) ?? resolve(true);
  });

export const store = {
  names: () => Object.keys(storage() ?? {}).flatMap((key) => (key.startsWith(PREFIX) ? [key.slice(PREFIX.length)] : [])),
  get: (/** @type {string} */ name) => storage()?.getItem(PREFIX + name),
  set: (/** @type {string} */ name, /** @type {string} */ text) => localStorage.setItem(PREFIX + name, text),
  remove: (/** @type {string} */ name) => storage()?.removeItem(PREFIX + name),

  /** @param {string} name */
  claim(name) {
    if (claimedElsewhere.has(name)) return false;
    lock(name);
    return true;
  },
};

/** The program cannot wait for a lock, so those of the backups that exist are tried before it starts. */
export async function claimBackups() {
  const names = store.names().flatMap((name) => (BACKUP.test(name) ? [name.replace(BACKUP, ".lock")] : []));
  await Promise.all(names.map(async (name) => (await lock(name)) || claimedElsewhere.add(name)));
}
