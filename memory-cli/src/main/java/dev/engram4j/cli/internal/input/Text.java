package dev.engram4j.cli.internal.input;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.HexFormat;

/**
 * The text of a file, decoded as it is read. Bytes that its encoding does not allow are never
 * replaced: reading stops there, with the line. Closing it leaves the stream open.
 */
public final class Text extends Reader {
  private static final int BUFFER = 1 << 16;

  private final InputStream in;
  private final CharsetDecoder decoder;
  private final ByteBuffer bytes = ByteBuffer.allocate(BUFFER).flip();
  private final CharBuffer chars = CharBuffer.allocate(BUFFER).flip();
  private long line = 1;
  private boolean drained;
  private boolean malformed;

  private Text(InputStream in, Charset charset) {
    this.in = in;
    this.decoder = charset.newDecoder();
  }

  /** Decodes by the byte-order mark or the zero bytes of UTF-16, or else as {@code usual}. */
  public static Text decode(InputStream stream, Charset usual) throws IOException {
    var in = new PushbackInputStream(stream, 4);
    byte[] start = in.readNBytes(4);
    in.unread(start);
    var text = new Text(in, charsetOf(HexFormat.of().formatHex(start), usual));
    text.fill();
    while (text.chars.hasRemaining() && text.chars.charAt(0) == '\uFEFF') {
      text.chars.get();
    }
    return text;
  }

  /** Returns the first few thousand characters, if none has been read yet. */
  public String head() {
    return chars.toString();
  }

  /** Returns whether there is nothing but white space, if none has been read yet. */
  public boolean isBlank() {
    return drained && !malformed && head().isBlank();
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    if (!chars.hasRemaining()) {
      fill();
    }
    if (!chars.hasRemaining()) {
      if (malformed) {
        throw new InputException(
            line,
            "This is not "
                + decoder.charset()
                + " text. Save the file as UTF-8, or import it with --encoding, such as"
                + " --encoding windows-1252.");
      }
      return -1;
    }
    int count = Math.min(length, chars.remaining());
    chars.get(into, offset, count);
    for (int i = offset; i < offset + count; i++) {
      line += into[i] == '\n' ? 1 : 0;
    }
    return count;
  }

  @Override
  public void close() {}

  private void fill() throws IOException {
    if (!drained && !malformed) {
      bytes.compact();
      int wanted = bytes.remaining();
      int count = in.readNBytes(bytes.array(), bytes.position(), wanted);
      bytes.position(bytes.position() + count).flip();
      drained = count < wanted;
    }
    CoderResult result = decoder.decode(bytes, chars.clear(), drained);
    malformed = result.isError();
    chars.flip();
  }

  private static Charset charsetOf(String hex, Charset usual) {
    if (hex.startsWith("efbbbf")) {
      return UTF_8;
    } else if (hex.matches("fffe0000|..000000")) {
      return Charset.forName("UTF-32LE");
    } else if (hex.matches("0000feff|000000..")) {
      return Charset.forName("UTF-32BE");
    } else if (hex.matches("(fffe|..00).*")) {
      return UTF_16LE;
    }
    return hex.matches("(feff|00).*") ? UTF_16BE : usual;
  }
}
