package dev.engram4j.internal.facts;

import dev.engram4j.internal.store.format.FactChange;
import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The identity of a key within an owner. Subject and key are in their normal form. */
public record FactKey(@Nullable String agent, String subject, String key) {
  private static final Pattern SPACES = Pattern.compile("\\s+");
  private static final Pattern SEPARATORS = Pattern.compile("[\\p{P}\\p{Z}\\p{C}]+");

  public static FactKey of(@Nullable String agent, String subject, String key) {
    return new FactKey(agent, normal(subject), normalKey(key));
  }

  public static FactKey of(FactChange change) {
    return new FactKey(change.scope().agent().orElse(null), normal(change.subject()), change.key());
  }

  /** Returns the form in which subjects and values are compared. */
  public static String normal(String text) {
    String composed = Normalizer.normalize(text.strip(), Normalizer.Form.NFC);
    return SPACES.matcher(composed).replaceAll(" ").toLowerCase(Locale.ROOT);
  }

  /** Returns the form in which keys are stored. */
  public static String normalKey(String key) {
    return normal(key).replace(' ', '_');
  }

  /** Returns what all spellings of a key share: "Plan-Tier" and "plan_tier" give "plantier". */
  public static String letters(String key) {
    String plain = Normalizer.normalize(key, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
    return SEPARATORS.matcher(plain).replaceAll("");
  }

  /** Returns the same key as all of the owner's agents share it. */
  public FactKey withoutAgent() {
    return new FactKey(null, subject, key);
  }
}
