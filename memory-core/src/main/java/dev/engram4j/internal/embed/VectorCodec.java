package dev.engram4j.internal.embed;

import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * Encodes a memory's vectors as the content of a blob. A hash of the text follows them, because a
 * store that loses a commit gives its serials out again, and may have kept the old blobs. A blob
 * without a hash is taken to belong to its text.
 */
public final class VectorCodec {
  private VectorCodec() {}

  public static byte[] write(Vectors vectors, String text) {
    byte[] bytes = vectors.toBytes();
    return ByteBuffer.allocate(bytes.length + Integer.BYTES)
        .put(bytes)
        .putInt(text.hashCode())
        .array();
  }

  /** Returns the vectors, unless they are damaged or belong to another text. */
  public static Optional<Vectors> read(byte[] content, String text) {
    try {
      Vectors vectors = Vectors.fromBytes(content);
      int rest = content.length - vectors.bytes();
      boolean isOfText =
          rest == 0
              || (rest == Integer.BYTES
                  && ByteBuffer.wrap(content).getInt(vectors.bytes()) == text.hashCode());
      return isOfText ? Optional.of(vectors) : Optional.empty();
    } catch (IllegalArgumentException damaged) {
      return Optional.empty();
    }
  }
}
