package dev.engram4j.internal.text;

import java.util.BitSet;
import java.util.function.UnaryOperator;

/**
 * Redacts keys, tokens, passwords and card numbers.
 *
 * <p>A redaction cannot be undone, so looking random is not enough: commit hashes, UUIDs and order
 * numbers are what people want remembered. A secret needs a telling shape or a label before it.
 */
public final class Secrets {
  static final String MARK = "[redacted]";

  /**
   * Redacting one secret can make an adjacent one match, so redaction repeats, up to this many
   * times.
   */
  private static final int MAX_PASSES = 4;

  private Secrets() {}

  /** Returns the text with a mark in place of each secret, or the same string if it has none. */
  public static String redact(String text) {
    String redacted = text;
    for (int pass = 0; pass < MAX_PASSES; pass++) {
      BitSet secret = new BitSet();
      ShapedSecrets.mark(redacted, secret);
      LabelledSecrets.mark(redacted, secret);
      if (secret.isEmpty()) {
        break;
      }
      redacted = mask(redacted, secret, MARK);
    }
    return redacted;
  }

  /**
   * Applies a redactor to a value in the context of its key, since "hunter2" looks like a secret
   * only after "password".
   */
  public static String redactValue(String key, String value, UnaryOperator<String> redactor) {
    String label = key + ": ";
    String labelled = redactor.apply(label + value);
    return labelled.startsWith(label) ? labelled.substring(label.length()) : redactor.apply(value);
  }

  /** Returns a text with a mark in place of each run of hidden characters. */
  public static String mask(String text, BitSet hidden, String mark) {
    StringBuilder out = new StringBuilder(text.length());
    int kept = 0;
    for (int start = hidden.nextSetBit(0); start >= 0; start = hidden.nextSetBit(kept)) {
      out.append(text, kept, start).append(mark);
      kept = hidden.nextClearBit(start);
    }
    return out.append(text, kept, text.length()).toString();
  }
}
