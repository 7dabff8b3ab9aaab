package dev.engram4j.admin;

import dev.engram4j.MemoryScope;
import dev.engram4j.Slice;
import dev.engram4j.Tally;
import java.time.Instant;
import java.util.Optional;

/**
 * A whole store, or one tenant of it. Thread-safe. This reaches every owner, so keep it from
 * requests that act for one user. Every call fails as the methods of {@link dev.engram4j.Engram}
 * do. Verifying, copying and reindexing start at {@link #maintenance}.
 *
 * <p>Only the library implements this interface, and it may add methods.
 */
public interface Admin {
  /**
   * Returns the same for the owners of one tenant.
   *
   * @throws IllegalArgumentException if the id is blank or longer than 1,024 characters, or this is
   *     confined to another tenant
   */
  Admin tenant(String id);

  /** Says where the store is, without any secret. */
  String location();

  /** Makes one small read, for a health check, and throws if the store does not answer it. */
  void ping();

  /**
   * Returns the first owners that have anything stored, in an order that is stable but has no
   * meaning. Each is read whole. One whose key is lost cannot be named, and is left out.
   *
   * @throws IllegalArgumentException if the limit is not from 1 to 1,000
   */
  Slice<OwnerSummary> owners(int limit);

  /**
   * Returns the page of owners that follows a cursor.
   *
   * @throws IllegalArgumentException if the limit is not from 1 to 1,000, or the cursor did not
   *     come from {@link Slice#next}
   */
  Slice<OwnerSummary> owners(int limit, String cursor);

  /** Returns one owner, unless it has nothing stored or is of another tenant than this one's. */
  Optional<OwnerSummary> owner(MemoryScope owner);

  /**
   * Returns the ids of the first tenants that have an owner, in an order as that of {@link
   * #owners}.
   *
   * @throws IllegalArgumentException if the limit is not from 1 to 1,000
   */
  Slice<String> tenants(int limit);

  /**
   * Returns the page of tenants that follows a cursor.
   *
   * @throws IllegalArgumentException as {@link #owners(int, String)} does
   */
  Slice<String> tenants(int limit, String cursor);

  /** Like the other overload, without progress. */
  default Tally purge(Instant before) {
    return purge(before, ProgressListener.NONE);
  }

  /**
   * Erases from every owner all that is older than a moment, whatever its importance: episodes,
   * facts that were not stated again since, and messages of windows. An owner with nothing newer is
   * erased whole. If some owners fail, it throws once the others are done. If it is cut short, call
   * it again.
   */
  Tally purge(Instant before, ProgressListener listener);

  /**
   * Has the model take notes on every owner's messages that have none, now and on this thread. The
   * rate of {@link dev.engram4j.EngramBuilder#notesOnHistory} does not apply, but its tokens do. If
   * it throws or leaves some, call it again: nothing is read twice. As with any use of an owner,
   * the conversations that lack a summary are then given one in the background.
   *
   * @throws IllegalStateException if no model extracts facts
   */
  NotesResult takeNotes(ProgressListener listener);

  /** Does the same for one owner, and nothing if that is of another tenant than this one's. */
  NotesResult takeNotes(MemoryScope owner, ProgressListener listener);

  /** Returns the means to import history in batches. */
  BulkLoader loader();

  /**
   * Returns the means to verify, repair, copy and reindex this memory's store, with its keys and
   * its embedder. Closing that leaves the memory open. For a store that does not open as a memory,
   * use {@link dev.engram4j.EngramBuilder#maintenance}.
   *
   * @throws IllegalStateException if this is confined to a tenant, since those jobs cover all
   *     tenants
   */
  Maintenance maintenance();
}
