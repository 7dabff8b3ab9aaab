package dev.engram4j.admin;

import dev.engram4j.EngramBuilder;
import dev.engram4j.spi.Embedder;

/**
 * A store that is open for work on its bytes. Running instances can stay up. {@link
 * Admin#maintenance} gives the store of an open memory. {@link EngramBuilder#maintenance} opens one
 * without a memory, so it may be one that {@link EngramBuilder#build} refuses: damaged, written
 * with another embedder, or encrypted with keys that are not at hand.
 *
 * <p>Run one job at a time. Every job covers all tenants, and can be run again if it is cut short.
 * Each throws {@link dev.engram4j.EngramException} if the store fails or no memory was ever opened
 * on it, and {@link IllegalStateException} once this or its memory is closed.
 *
 * <p>Only the library implements this interface, and it may add methods.
 */
public interface Maintenance extends AutoCloseable {
  /** Reads the whole store to find damage, and changes nothing. */
  VerifyResult verify(ProgressListener listener);

  /**
   * Drops what is damaged, for good, so that the rest opens again.
   *
   * @throws dev.engram4j.EngramException if the store is encrypted and the builder has no keys
   */
  VerifyResult repair(ProgressListener listener);

  /**
   * Makes another store, of any kind, hold the same bytes. It needs no keys and no embedder, and
   * writes only the difference, so a second run carries over what was written or erased since.
   *
   * @param target names the store, which is opened, created unless {@link
   *     EngramBuilder#createSchema} forbids that, and closed again. Its other settings count for
   *     nothing: a copy is encrypted only if its source is.
   * @throws dev.engram4j.EngramException if the target is neither empty nor an earlier copy
   */
  CopyResult copyTo(EngramBuilder target, ProgressListener listener);

  /**
   * Like {@link #reindex(Embedder, ProgressListener)}, with the builder's embedder. If that is the
   * store's own, this only makes the vectors that are missing.
   *
   * @throws IllegalStateException if the builder has no embedder
   */
  ReindexResult reindex(ProgressListener listener);

  /**
   * Gives every memory the vectors of an embedder, and then switches the store to it. The old
   * vectors stay, so instances with the old embedder work on until they are restarted.
   *
   * @throws dev.engram4j.EngramException if the embedder fails, or the store is encrypted and the
   *     builder has no keys
   */
  ReindexResult reindex(Embedder embedder, ProgressListener listener);

  /** Deletes the vectors of all embedders but the store's own, and returns how many there were. */
  long pruneVectors(ProgressListener listener);

  /** Releases the store, unless it is that of an open memory. */
  @Override
  void close();
}
