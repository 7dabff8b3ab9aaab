package dev.engram4j.cli.internal.input;

import java.io.IOException;
import java.io.Reader;

/**
 * Drops what a CSV line has past a limit, so that its row can be refused without filling the heap.
 * Its quotes stay, since they tell where the row ends.
 */
final class ClippedLines extends Reader {
  static final int MAX_CHARS = 20_000_000;

  private final Reader text;
  private int charsOfLine;
  private boolean hasClipped;

  ClippedLines(Reader text) {
    this.text = text;
  }

  /** Returns whether a line was too long since this was last asked. */
  boolean takeClipped() {
    boolean clipped = hasClipped;
    hasClipped = false;
    return clipped;
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    int kept = 0;
    while (kept == 0 && length > 0) {
      int count = text.read(into, offset, length);
      if (count < 0) {
        return -1;
      }
      for (int at = offset; at < offset + count; at++) {
        char next = into[at];
        charsOfLine = next == '\n' || next == '\r' ? 0 : Math.min(charsOfLine, MAX_CHARS) + 1;
        hasClipped |= charsOfLine > MAX_CHARS;
        if (charsOfLine <= MAX_CHARS || next == '"') {
          into[offset + kept++] = next;
        }
      }
    }
    return kept;
  }

  @Override
  public void close() {}
}
