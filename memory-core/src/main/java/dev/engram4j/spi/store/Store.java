package dev.engram4j.spi.store;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Keeps numbered commits and immutable blobs for named journals, and knows nothing of their
 * meaning.
 *
 * <p>Journal names and blob keys are at most 48 characters of {@code [a-z0-9.-]}. Payloads are
 * never empty and at most 64 MiB. Every method is thread-safe, safe to repeat, durable once it
 * returns, and fails with an {@link dev.engram4j.EngramException}; a write that failed may still
 * have landed. Any number of instances, in any number of processes, may share one store. Neither
 * side changes an array once it has passed or returned it.
 *
 * <p>A method that a later release adds will have a default. {@code StoreContract}, in the test
 * kit, checks an implementation.
 */
public interface Store extends AutoCloseable {

  /**
   * Writes a commit to a slot unless the slot is taken. Slots count from 1. Any free slot may be
   * written, a missing one before a later one too.
   *
   * @return whether the slot now holds exactly this payload, so that repeating an append whose
   *     reply was lost also returns true
   */
  boolean append(String journal, long sequence, byte[] payload);

  /**
   * Appends to the slot after a position, and only if the store still has that commit. Otherwise a
   * failover between a read and its write would leave a hole, or a commit on top of another
   * history.
   *
   * @return whether the next slot now holds exactly this payload
   */
  boolean append(String journal, Position after, byte[] payload);

  /**
   * Returns this store as it is to append an erasure. It should then wait for the disk and for
   * replicas where other writes do not, and work even if the store is full. Only the two {@code
   * append} methods are called on the result.
   */
  default Store forErasure() {
    return this;
  }

  /**
   * Appends to consecutive slots, skipping any that is taken. A failure may leave the first few
   * written. Only copying calls this, and it reads the slots back.
   */
  default void appendAll(String journal, long from, List<byte[]> payloads) {
    for (int i = 0; i < payloads.size(); i++) {
      append(journal, from + i, payloads.get(i));
    }
  }

  /**
   * Returns the payloads of consecutive slots starting at {@code from}: {@code limit} of them, or
   * fewer only where the journal ends. A slot that is missing before a later one, or whose bytes
   * cannot be put together, has an empty payload.
   */
  List<byte[]> read(String journal, long from, int limit);

  /**
   * Reads the slots after a position, or returns nothing if the store no longer has that commit.
   * Every turn calls this, so it should take one round trip if little is new. The default fetches
   * the position's whole payload, where only its stamp is needed.
   */
  default Optional<List<byte[]>> read(String journal, Position after, int limit) {
    return after.restOf(read(journal, after.sequence(), limit + 1));
  }

  /**
   * Replaces the payloads of taken slots, each atomically, in order to erase what they held. A slot
   * that is not taken stays so.
   */
  void overwrite(String journal, Map<Long, byte[]> payloads);

  /** Writes blobs. A key that exists keeps its value. */
  void putBlobs(String journal, Map<String, byte[]> blobs);

  /** Returns those of the blobs that exist. */
  Map<String, byte[]> getBlobs(String journal, Collection<String> keys);

  /** Returns the keys of all of a journal's blobs. Only erasure and maintenance call this. */
  List<String> blobKeys(String journal);

  /** Deletes those of the blobs that exist. */
  void deleteBlobs(String journal, Collection<String> keys);

  /**
   * Returns the names of journals that have a commit, in the order of {@link String#compareTo}.
   *
   * @param prefix what the names start with; may be empty
   * @param after what the names sort after; may be empty, and need not be a name
   * @param limit how many to return, unless there are fewer; may be {@link Integer#MAX_VALUE}
   */
  List<String> journals(String prefix, String after, int limit);

  /** Returns all the names that start with a prefix. */
  default List<String> journals(String prefix) {
    return journals(prefix, "", Integer.MAX_VALUE);
  }

  /** Removes the traces of overwritten and deleted bytes from disk, as far as this store can. */
  void scrub();

  /** Returns whether a call crosses the network, so that it pays to overlap it with other work. */
  boolean isRemote();

  /** Says where the data is, for logs and errors, without any secret. */
  String location();

  /** Releases the connections. Closing twice does nothing. */
  @Override
  void close();
}
