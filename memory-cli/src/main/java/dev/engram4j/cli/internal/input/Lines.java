package dev.engram4j.cli.internal.input;

import java.io.IOException;
import java.io.Reader;

/**
 * Reads a text without holding a whole line, and never past a line's end in one call. So when a
 * parser gives up, the rest of its line can be skipped and the next is still there.
 */
final class Lines extends Reader {
  private final Reader text;
  private final char[] buffer = new char[8_192];
  private int next;
  private int end;
  private char last;
  private long number = 1;
  private boolean isAtBreak;
  private boolean endsAtBreak;

  Lines(Reader text) {
    this.text = text;
  }

  /** Has each line read as a text of its own from now on. */
  void oneByOne() {
    endsAtBreak = true;
  }

  /** Returns the number of the line that was read from last, counted from 1. */
  long number() {
    return number;
  }

  /** Skips what is left of this line, and returns whether there is another. */
  boolean advance() throws IOException {
    while (!isAtBreak && hasMore()) {
      take();
    }
    return startLine();
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    if ((isAtBreak && (endsAtBreak || !startLine())) || !hasMore()) {
      return -1;
    }
    int count = 0;
    while (count < length && next < end && !isAtBreak) {
      into[offset + count++] = take();
    }
    return count;
  }

  @Override
  public void close() {}

  private boolean startLine() throws IOException {
    if (last == '\r' && hasMore() && buffer[next] == '\n') {
      next++;
    }
    // Files that were joined keep their byte-order marks.
    if (endsAtBreak && hasMore() && buffer[next] == '\uFEFF') {
      next++;
    }
    isAtBreak = false;
    number++;
    return hasMore();
  }

  private char take() {
    last = buffer[next++];
    isAtBreak = last == '\n' || last == '\r';
    return last;
  }

  private boolean hasMore() throws IOException {
    if (next == end) {
      next = 0;
      end = Math.max(0, text.read(buffer));
    }
    return next < end;
  }
}
