package dev.engram4j.internal.text;

import dev.engram4j.internal.support.Resources;
import java.util.Arrays;
import org.apache.lucene.analysis.CharArrayMap;

/** The traits of the words listed in {@code traits.txt}. */
final class WordTraits {
  private static final CharArrayMap<Integer> TRAITS = load();

  private WordTraits() {}

  static int traitsOf(char[] word, int start, int length) {
    Integer traits = TRAITS.get(word, start, length);
    return traits == null ? 0 : traits;
  }

  private static CharArrayMap<Integer> load() {
    CharArrayMap<Integer> table = new CharArrayMap<>(512, false);
    for (String line : Resources.lines(WordTraits.class, "traits.txt")) {
      String[] halves = line.split(": ", 2);
      int traits = Arrays.stream(halves[0].split(" ")).mapToInt(t -> Trait.valueOf(t).bit()).sum();
      for (String word : halves[1].split(" ", -1)) {
        table.merge(word, traits, (known, more) -> known | more);
      }
    }
    return table;
  }
}
