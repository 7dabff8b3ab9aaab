package dev.engram4j.internal.support;

import com.fasterxml.jackson.core.io.JsonStringEncoder;

/** Quotes callers' text, so that it cannot forge part of a log line or an error message. */
public final class Quoting {
  private Quoting() {}

  /** Returns the text in double quotes, with quotes and control characters escaped. */
  public static String quote(String text) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }
}
