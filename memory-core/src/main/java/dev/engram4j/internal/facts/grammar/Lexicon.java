package dev.engram4j.internal.facts.grammar;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.support.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The named word lists of {@code lexicon.txt}, which describes its own format. */
final class Lexicon {
  private static final Map<String, WordList> LISTS =
      parse(Resources.text(Lexicon.class, "lexicon.txt"));

  private Lexicon() {}

  static WordList list(String name) {
    return requireNonNull(LISTS.get(name), () -> "The lexicon has no list named " + name + ".");
  }

  static Optional<WordList> find(String name) {
    return Optional.ofNullable(LISTS.get(name));
  }

  private static Map<String, WordList> parse(String source) {
    Map<String, List<String>> entries = new HashMap<>();
    List<String> current = new ArrayList<>();
    for (String line : source.lines().filter(l -> !l.isBlank() && !l.startsWith("#")).toList()) {
      for (String item : line.strip().split(" +", -1)) {
        if (item.endsWith(":") && item.length() > 1) {
          current = new ArrayList<>();
          entries.put(item.substring(0, item.length() - 1), current);
        } else if (item.startsWith("<")) {
          List<String> included = entries.get(item.substring(1, item.length() - 1));
          current.addAll(requireNonNull(included, () -> item + " is used before it is made."));
        } else {
          current.add(item);
        }
      }
    }
    Map<String, WordList> lists = new HashMap<>();
    entries.forEach((name, list) -> lists.put(name, new WordList(list)));
    return lists;
  }
}
