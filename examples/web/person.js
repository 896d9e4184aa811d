// Keeps a learner in IndexedDB.
import { RankleError } from "rankle";

const done = (request) => new Promise((resolve, reject) => {
  request.onsuccess = request.oncomplete = () => resolve(request.result);
  request.onerror = request.onabort = () => reject(request.error);
});

/**
 * Gives a function that brings `learner` up to date, calls its argument, and saves. That is one transaction, so two
 * tabs do not undo each other's attempts.
 */
export async function keep(learner) {
  const opening = indexedDB.open("coach");
  opening.onupgradeneeded = () => opening.result.createObjectStore("snapshots");
  const database = await done(opening);

  return async (use) => {
    const transaction = database.transaction("snapshots", "readwrite");
    const snapshots = transaction.objectStore("snapshots");
    const saved = await done(snapshots.get("person"));
    try {
      // This works even if an update has changed the pack since.
      if (saved) learner.carryOver(saved);
    } catch (error) {
      if (!(error instanceof RankleError)) throw error;
      // It is damaged, or from a newer app. Go on without it, but keep it.
      snapshots.add(saved, `set aside ${Date.now()}`);
    }
    const result = use();
    snapshots.put(learner.save(), "person");
    await done(transaction);
    return result;
  };
}
