package dev.engram4j.internal.store.format;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.Inflater;

/** Bytes in the zlib format, followed by an {@code int} with their length before that. */
public final class Deflated {
  /** Writes what is to be deflated. */
  public interface Content {
    void writeTo(DataOutput out) throws IOException;
  }

  private Deflated() {}

  public static byte[] write(Content content) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    var out = new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(bytes)));
    try (out) {
      content.writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    bytes.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(out.size()).array());
    return bytes.toByteArray();
  }

  public static ByteBuffer read(byte[] bytes) {
    byte[] plain = new byte[ByteBuffer.wrap(bytes).getInt(bytes.length - Integer.BYTES)];
    Inflater inflater = new Inflater();
    try {
      inflater.setInput(bytes);
      inflater.inflate(plain);
      return ByteBuffer.wrap(plain);
    } catch (DataFormatException e) {
      throw new DamageException("cannot be inflated");
    } finally {
      inflater.end();
    }
  }
}
