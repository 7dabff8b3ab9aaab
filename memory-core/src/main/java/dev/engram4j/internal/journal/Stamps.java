package dev.engram4j.internal.journal;

import dev.engram4j.internal.store.format.Packing;
import dev.engram4j.spi.store.Position;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/**
 * The stamps of a journal's commits, by which two histories of it can be told apart. A value never
 * changes, though it shares its array with those that are made from it.
 */
final class Stamps {
  /** Stands for a commit that is damaged or was filled in, and so may have been any. */
  private static final int UNKNOWN = 0;

  private final int[] stamps;
  private final int size;

  Stamps() {
    this(new int[4], 0);
  }

  private Stamps(int[] stamps, int size) {
    this.stamps = stamps;
    this.size = size;
  }

  /** Returns these with the next commit. Call it only once on each value. */
  Stamps plus(Optional<Position> next) {
    int[] longer = size < stamps.length ? stamps : Arrays.copyOf(stamps, 2 * size);
    longer[size] = next.map(Position::stamp).orElse(UNKNOWN);
    return new Stamps(longer, size + 1);
  }

  /** Returns these as they were after a commit. Nothing may be added to the result. */
  Stamps upTo(long sequence) {
    return new Stamps(stamps, Math.toIntExact(sequence));
  }

  void writeTo(DataOutput out) throws IOException {
    out.writeInt(size);
    for (int i = 0; i < size; i++) {
      out.writeInt(stamps[i]);
    }
  }

  static Stamps read(ByteBuffer in) {
    int[] stamps = Packing.readInts(in);
    return new Stamps(stamps, stamps.length);
  }

  /** Returns the number of the last commit, or 0. */
  long sequence() {
    return size;
  }

  /** Returns the last commit, unless there is none or it is damaged. */
  Optional<Position> position() {
    return size == 0 || stamps[size - 1] == UNKNOWN
        ? Optional.empty()
        : Optional.of(new Position(size, stamps[size - 1]));
  }

  /** Returns whether this history is another one, or goes on from it. */
  boolean follows(Stamps other) {
    int last = other.size - 1;
    return size >= other.size
        && (last < 0 || stamps[last] == other.stamps[last] || stamps[last] == UNKNOWN);
  }

  /** Returns the number of the last commit that both histories have. */
  long sharedWith(Stamps other) {
    int shared = Math.min(size, other.size);
    while (shared > 0
        && (stamps[shared - 1] != other.stamps[shared - 1] || stamps[shared - 1] == UNKNOWN)) {
      shared--;
    }
    return shared;
  }

  long weight() {
    return (long) Integer.BYTES * stamps.length;
  }
}
