package dev.engram4j.internal.admin;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.engram4j.internal.support.Limits;
import java.io.CharConversionException;
import java.io.Closeable;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * JSON objects from a stream, one at a time. The parser itself sees to byte-order marks, UTF-16,
 * line ends and blank lines. Errors never quote the input, which is users' text.
 */
final class JsonLines implements Closeable {
  private static final int LINE_BYTES = 128 << 20;
  private static final ObjectMapper JSON =
      new ObjectMapper().disable(JsonParser.Feature.AUTO_CLOSE_SOURCE);

  private final JsonParser parser;
  private long bytesOfLine;
  private int number = 1;

  JsonLines(InputStream in) throws IOException {
    parser = JSON.createParser(new Metered(in));
  }

  /** Returns the next object, or null at the end of the stream. */
  @Nullable ExportFields next() throws IOException {
    bytesOfLine = 0;
    try {
      JsonToken first = parser.nextToken();
      if (first == null) {
        return null;
      }
      number = parser.currentTokenLocation().getLineNr();
      if (first != JsonToken.START_OBJECT) {
        throw new IllegalArgumentException("It is not a JSON object.");
      }
      return new ExportFields(JSON.readTree(parser));
    } catch (JsonEOFException e) {
      throw new IllegalArgumentException("The export stops in the middle of it.");
    } catch (StreamConstraintsException e) {
      throw new IllegalArgumentException(
          "A value in it is past the limit of 20,000,000 characters, or nested too deep.");
    } catch (JsonProcessingException | CharConversionException e) {
      // Within an object, the parser may only notice on a later line.
      if (parser.getParsingContext().inRoot()) {
        number = parser.currentLocation().getLineNr();
      }
      throw new IllegalArgumentException("It is not valid JSON in UTF-8 or UTF-16.");
    }
  }

  /** Returns the number of the line on which the last object began. */
  int number() {
    return number;
  }

  /** Leaves the stream open. */
  @Override
  public void close() throws IOException {
    parser.close();
  }

  /** Refuses an endless line. */
  private final class Metered extends FilterInputStream {
    Metered(InputStream in) {
      super(in);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      Limits.atMost("line", bytesOfLine, LINE_BYTES, "bytes so far");
      int count = in.read(buffer, offset, length);
      bytesOfLine += Math.max(0, count);
      return count;
    }
  }
}
