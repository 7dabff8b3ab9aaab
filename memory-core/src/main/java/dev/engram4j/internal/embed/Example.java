package dev.engram4j.internal.embed;

import dev.engram4j.internal.support.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** A labelled text of {@code examples.txt}, which describes its own format. */
record Example(String text, Set<String> labels) {
  static final String ENGLISH = "en";

  /** For each mark that is learned from phrases of its own, the label of those phrases. */
  private static final Map<Enum<?>, String> PHRASES =
      Map.of(Mark.FIGURE, "value", Mark.PRETENCE, "frame");

  static final List<Example> ALL = load();

  boolean has(String label) {
    return labels.contains(label);
  }

  boolean has(Enum<?> label) {
    return has(label.name().toLowerCase(Locale.ROOT));
  }

  /** Returns whether it is a mere phrase, such as "living in Lyon", that teaches only one mark. */
  boolean isPhrase() {
    return PHRASES.values().stream().anyMatch(this::has);
  }

  /** Returns whether a label's presence or absence says anything about it. */
  boolean teaches(Enum<?> label) {
    String phrase = PHRASES.get(label);
    return phrase == null ? !isPhrase() : has(phrase);
  }

  /** Returns the two-letter code of its language. */
  String language() {
    return labels.stream().filter(label -> label.length() == 2).findAny().orElse(ENGLISH);
  }

  private static List<Example> load() {
    List<Example> examples = new ArrayList<>();
    Set<String> labels = Set.of();
    for (String line : Resources.lines(Example.class, "examples.txt")) {
      if (line.startsWith("[")) {
        labels = Set.of(line.substring(1, line.length() - 1).split(" ", -1));
      } else {
        for (String text : line.split(" \\| ", -1)) {
          examples.add(new Example(text, labels));
        }
      }
    }
    return List.copyOf(examples);
  }
}
