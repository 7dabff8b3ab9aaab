package dev.engram4j.spring;

import static java.util.Objects.requireNonNullElse;

import dev.engram4j.spring.Part.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads and edits the text of a list of parts as one string, and leaves the other parts alone. */
final class PartTexts {
  private PartTexts() {}

  /** Returns null if no part is text. */
  static @Nullable String joined(List<Part> parts) {
    List<Text> texts = Part.all(parts, Text.class);
    return switch (texts.size()) {
      case 0 -> null;
      case 1 -> texts.get(0).text();
      default -> texts.stream().map(Text::text).collect(Collectors.joining());
    };
  }

  static String of(List<Part> parts) {
    return requireNonNullElse(joined(parts), "");
  }

  /**
   * Returns parts with another text. If that only adds or cuts at one end, the rest stays in the
   * parts that held it. Otherwise the first text part takes it all.
   */
  static List<Part> replace(List<Part> parts, String text) {
    String old = of(parts);
    if (text.equals(old)) {
      return parts;
    }
    List<String> texts = texts(parts);
    if (!texts.isEmpty() && text.endsWith(old)) {
      texts.set(0, text.substring(0, text.length() - old.length()) + texts.get(0));
    } else if (old.endsWith(text)) {
      keep(texts, old.length() - text.length(), old.length());
    } else if (old.startsWith(text)) {
      keep(texts, 0, text.length());
    } else {
      return gather(parts, text);
    }
    return fill(parts, texts);
  }

  /** Returns parts without so many characters at the start of their text. */
  static List<Part> skip(List<Part> parts, int chars) {
    List<String> texts = texts(parts);
    keep(texts, chars, Integer.MAX_VALUE);
    return fill(parts, texts);
  }

  /** Returns parts with another text, all of it in the first text part. */
  static List<Part> gather(List<Part> parts, String text) {
    List<String> texts = texts(parts);
    if (texts.isEmpty()) {
      List<Part> more = new ArrayList<>(parts);
      more.add(
          (int) parts.stream().takeWhile(part -> part.content() instanceof Part.Thought).count(),
          Part.text(text));
      return more;
    }
    texts.replaceAll(any -> "");
    texts.set(0, text);
    return fill(parts, texts);
  }

  private static List<String> texts(List<Part> parts) {
    return new ArrayList<>(Part.all(parts, Text.class).stream().map(Text::text).toList());
  }

  /** Cuts each text to its share of a range of the whole. */
  private static void keep(List<String> texts, int from, int to) {
    int start = 0;
    for (int i = 0; i < texts.size(); i++) {
      String text = texts.get(i);
      int end = Math.min(text.length(), to - start);
      int begin = Math.max(0, from - start);
      texts.set(i, begin < end ? text.substring(begin, end) : "");
      start += text.length();
    }
  }

  /** A part that is left with no text goes, but for one that stands for an empty text. */
  private static List<Part> fill(List<Part> parts, List<String> texts) {
    boolean isEmpty = texts.stream().allMatch(String::isEmpty);
    List<Part> filled = new ArrayList<>();
    int next = 0;
    for (Part part : parts) {
      if (part.content() instanceof Text old) {
        String text = texts.get(next);
        boolean isBareSignature = old.text().isEmpty() && part.payload() != null;
        if (!text.isEmpty() || isBareSignature || (isEmpty && next == 0)) {
          filled.add(part.with(new Text(text)));
        }
        next++;
      } else {
        filled.add(part);
      }
    }
    return filled;
  }
}
