package dev.engram4j.internal.text;

import java.util.function.UnaryOperator;

/** Redacts the value of a key. */
public final class Labelled {
  private Labelled() {}

  /**
   * Redacts a value in the context of its key, since "hunter2" looks like a secret only after
   * "password".
   */
  public static String redact(String key, String value, UnaryOperator<String> redactor) {
    String label = key + ": ";
    String labelled = redactor.apply(label + value);
    return labelled.startsWith(label) ? labelled.substring(label.length()) : redactor.apply(value);
  }
}
