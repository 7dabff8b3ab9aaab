package dev.engram4j.internal.store.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * The frame of every commit and blob:
 *
 * <pre>
 * byte   0 if the frame has a checksum; otherwise the format version
 * int    random stamp, by which an instance knows a commit again
 * int    CRC-32C of all other bytes; random in a frame without a checksum
 * byte   length of the key id, 0 if the body is not encrypted; then the key id
 * int    length of the marker, 0 if there is none; then the marker as JSON
 * ...    the body, which a tombstone lacks
 * </pre>
 *
 * <p>New frames have a checksum. A tombstone keeps the kind of frame that its commit had.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Envelope(boolean hasChecksum, long stamp, String keyId, byte[] marker, byte[] body) {
  public static final int FORMAT = 1;

  private static final byte WITH_CHECKSUM = 0;
  private static final int CHECKSUM_OFFSET = 1 + Integer.BYTES;

  static Envelope parse(byte[] bytes) {
    if (bytes.length == 0) {
      throw new DamageException("is missing");
    }
    try {
      ByteBuffer in = ByteBuffer.wrap(bytes);
      int version = Byte.toUnsignedInt(in.get());
      long stamp = in.getLong();
      if (version > FORMAT) {
        // A newer release raises the manifest's version first, which refuses the whole store.
        throw new DamageException("claims format version " + version + ", which is unknown here");
      }
      if (version == WITH_CHECKSUM && (int) stamp != checksum(bytes)) {
        throw new DamageException("does not match its checksum");
      }
      String keyId = new String(take(in, in.get()), US_ASCII);
      byte[] marker = take(in, in.getInt());
      return new Envelope(version == WITH_CHECKSUM, stamp, keyId, marker, take(in, in.remaining()));
    } catch (BufferUnderflowException e) {
      throw new DamageException("is cut short");
    }
  }

  /** Returns whether a payload starts as a frame without a checksum does. */
  public static boolean lacksChecksum(byte[] payload) {
    return payload.length > 0 && payload[0] == FORMAT;
  }

  static boolean haveOneStamp(byte[] one, byte[] other) {
    return Math.min(one.length, other.length) >= CHECKSUM_OFFSET
        && Arrays.equals(one, 1, CHECKSUM_OFFSET, other, 1, CHECKSUM_OFFSET);
  }

  public static void requireKnown(int format) {
    if (format > FORMAT) {
      throw Json.tooNew(
          "data in format version " + format + " (this release reads up to " + FORMAT + ")");
    }
  }

  byte[] toBytes() {
    ByteBuffer out =
        ByteBuffer.allocate(
                2 + Long.BYTES + keyId.length() + Integer.BYTES + marker.length + body.length)
            .put(hasChecksum ? WITH_CHECKSUM : FORMAT)
            .putLong(stamp)
            .put((byte) keyId.length())
            .put(keyId.getBytes(US_ASCII))
            .putInt(marker.length)
            .put(marker)
            .put(body);
    return (hasChecksum ? out.putInt(CHECKSUM_OFFSET, checksum(out.array())) : out).array();
  }

  private static int checksum(byte[] frame) {
    int rest = CHECKSUM_OFFSET + Integer.BYTES;
    CRC32C crc = new CRC32C();
    crc.update(frame, 0, CHECKSUM_OFFSET);
    crc.update(frame, rest, frame.length - rest);
    return (int) crc.getValue();
  }

  private static byte[] take(ByteBuffer in, int length) {
    if (length < 0 || length > in.remaining()) {
      throw new BufferUnderflowException();
    }
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
