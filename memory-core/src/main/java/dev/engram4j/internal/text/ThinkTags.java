package dev.engram4j.internal.text;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes out the reasoning that a model writes before its answer, in the same text. */
public final class ThinkTags {
  private static final List<ThinkTags> FORMS =
      List.of(
          new ThinkTags("<think>", "</think>"),
          new ThinkTags("<thinking>", "</thinking>"),
          new ThinkTags("<thought>", "</thought>"),
          new ThinkTags("<reasoning>", "</reasoning>"),
          new ThinkTags("<seed:think>", "</seed:think>"),
          new ThinkTags("[THINK]", "[/THINK]"),
          new ThinkTags("◁think▷", "◁/think▷"),
          new ThinkTags("<|begin_of_thought|>", "<|end_of_thought|>"),
          new ThinkTags("<|channel>thought", "<channel|>"),
          new ThinkTags("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"));

  private final String opening;
  private final String closing;

  /**
   * The thought that opens a reply, and those that open later tool rounds, which a stream can join
   * into one text. A thought that was cut off runs to the end.
   */
  private final Pattern thought;

  private ThinkTags(String opening, String closing) {
    this.opening = opening;
    this.closing = closing;
    this.thought =
        Pattern.compile(
            "(?is)(?:\\A\\s*+%1$s|%1$s\\n).*?(?:%2$s\\s*+|\\z)"
                .formatted(Pattern.quote(opening), Pattern.quote(closing)));
  }

  /** Returns a reply without its reasoning. Tags that an answer mentions or shows as code stay. */
  public static String strip(String reply) {
    String answer = reply;
    for (ThinkTags form : FORMS) {
      answer = form.removeFrom(answer);
    }
    return answer;
  }

  private String removeFrom(String reply) {
    if (reply.stripLeading().regionMatches(true, 0, opening, 0, opening.length())) {
      return thought
          .matcher(reply)
          .replaceAll(
              found ->
                  isInCode(reply, found.start()) ? Matcher.quoteReplacement(found.group()) : "");
    }
    // Some chat templates put the opening tag into the prompt, so a reply has only the closing one.
    int end = reply.indexOf(closing);
    boolean endsThought =
        end >= 0
            && (end == 0 || " `\"'(*".indexOf(reply.charAt(end - 1)) < 0)
            && reply.lastIndexOf(opening, end) < 0
            && !isInCode(reply, end);
    return endsThought ? reply.substring(end + closing.length()).stripLeading() : reply;
  }

  private static boolean isInCode(String text, int index) {
    boolean inside = false;
    for (int at = text.indexOf("```"); at >= 0 && at < index; at = text.indexOf("```", at + 3)) {
      inside = !inside;
    }
    return inside;
  }
}
