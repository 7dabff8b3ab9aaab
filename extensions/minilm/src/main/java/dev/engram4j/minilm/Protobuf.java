package dev.engram4j.minilm;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A Protocol Buffers message, field by field. The official library would be a large dependency for
 * this little, and its versions clash with those that applications bring.
 */
final class Protobuf {
  private static final int VARINT = 0;
  private static final int DELIMITED = 2;
  private static final int FIXED_32 = 5;

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  /** Returns the tag of a field that holds text or a message. */
  static int tagOf(int field) {
    return field << 3 | DELIMITED;
  }

  /** Reads past the value of a field that holds a number, text or a message. */
  static void skipValue(int tag, DataInput in) throws IOException {
    int numberOrLength = readVarint(in);
    in.skipBytes((tag & 7) == DELIMITED ? numberOrLength : 0);
  }

  static int readVarint(DataInput in) throws IOException {
    int next = in.readByte();
    return next >= 0 ? next : (next & 0x7f) | readVarint(in) << 7;
  }

  Protobuf add(int field, int value) {
    writeVarint(field << 3 | VARINT);
    writeVarint(value);
    return this;
  }

  Protobuf add(int field, float value) {
    writeVarint(field << 3 | FIXED_32);
    bytes.writeBytes(
        ByteBuffer.allocate(Float.BYTES).order(ByteOrder.LITTLE_ENDIAN).putFloat(value).array());
    return this;
  }

  Protobuf add(int field, String text) {
    return add(field, text.getBytes(UTF_8));
  }

  Protobuf add(int field, Protobuf message) {
    return add(field, message.toBytes());
  }

  private Protobuf add(int field, byte[] value) {
    writeVarint(tagOf(field));
    writeVarint(value.length);
    bytes.writeBytes(value);
    return this;
  }

  byte[] toBytes() {
    return bytes.toByteArray();
  }

  private void writeVarint(int value) {
    int rest = value;
    for (; rest >= 0x80; rest >>>= 7) {
      bytes.write(rest | 0x80);
    }
    bytes.write(rest);
  }
}
