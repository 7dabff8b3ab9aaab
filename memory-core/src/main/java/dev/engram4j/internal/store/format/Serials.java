package dev.engram4j.internal.store.format;

/**
 * Serial numbers, which name episodes, fact changes and window slots within a journal. A serial is
 * made from the sequence number of the commit that first held the item, so it is never reused.
 */
public final class Serials {
  private static final int INDEX_BITS = 20;

  public static final int PER_COMMIT = 1 << INDEX_BITS;

  private Serials() {}

  /** Returns the lowest serial that a commit can give out. */
  public static long firstOf(long sequence) {
    return sequence << INDEX_BITS;
  }

  /**
   * Maps a serial one-to-one to a well-spread hash key. Serials differ mostly in their high bits,
   * and would otherwise collide in a few buckets.
   */
  public static long scatter(long serial) {
    return serial * 0x9e3779b97f4a7c15L;
  }

  /** Returns the serial that {@link #scatter} has made a key of. */
  public static long gather(long key) {
    return key * 0xf1de83e19937733dL;
  }

  /** Returns the sequence number of the commit that gave out a serial. */
  public static long sequenceOf(long serial) {
    return serial >>> INDEX_BITS;
  }
}
