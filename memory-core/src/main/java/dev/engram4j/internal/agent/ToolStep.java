package dev.engram4j.internal.agent;

import dev.engram4j.EpisodeKind;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Clip;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A tool's call and its outcome, parsed from the episodes that {@link Steps} writes. If the
 * application worded an outcome itself, its whole text counts as the result.
 *
 * @param number its place in the run, from 1. The count starts again after a final answer, and goes
 *     on when a run that broke off is resumed.
 * @param call null if it was erased, filtered out or never recorded
 */
public record ToolStep(int number, @Nullable Episode call, Episode outcome) {

  /** Returns the steps among a conversation's episodes, which must be in order. */
  public static List<ToolStep> in(Iterable<Episode> episodes) {
    List<ToolStep> steps = new ArrayList<>();
    Episode call = null;
    int number = 0;
    for (Episode episode : episodes) {
      if (Steps.isOutcome(episode)) {
        steps.add(new ToolStep(++number, call, episode));
      } else if (Steps.isEnding(episode)) {
        number = 0;
      }
      call = episode.kind().equals(EpisodeKind.TOOL_CALL) ? episode : null;
    }
    return steps;
  }

  public Stream<Episode> episodes() {
    return call == null ? Stream.of(outcome) : Stream.of(call, outcome);
  }

  public boolean failed() {
    return Steps.isFailure(outcome);
  }

  public String tool() {
    return outcome.speaker().orElse("tool");
  }

  public String arguments() {
    if (call != null) {
      return without(Steps.WITH, without(Steps.CALLED + tool(), call.text()));
    }
    int verb = verb();
    return verb < 0 ? "" : without(tool() + Steps.WITH, outcome.text().substring(0, verb));
  }

  /** Returns what the tool returned, or why it failed. */
  public String result() {
    int verb = verb();
    return verb < 0
        ? outcome.text()
        : without(": ", outcome.text().substring(verb + verbText().length()));
  }

  /** Returns the step as one clause, with up to so many characters of its parts. */
  public String describe(int argumentChars, int resultChars) {
    return describe(Clip.ends(arguments(), argumentChars), resultChars);
  }

  /** Like {@link #describe(int, int)}, with arguments that the caller has shortened. */
  public String describe(String arguments, int resultChars) {
    String result = resultChars == 0 ? "" : result();
    return (tool() + " " + arguments).strip()
        + verbText()
        + (result.isEmpty() ? "" : ": ")
        // An error often ends with what matters.
        + (failed() ? Clip.ends(result, resultChars) : Clip.passage(result, 0, resultChars));
  }

  /** Returns the index of the word between the repeated call and the result, or -1. */
  private int verb() {
    String text = outcome.text();
    if (!text.startsWith(tool())) {
      return -1;
    }
    if (call != null) {
      String repeated = tool() + Steps.WITH + Clip.ends(arguments(), Steps.REPEATED_ARGUMENT_CHARS);
      if (text.startsWith(repeated + verbText())) {
        return repeated.length();
      }
    }
    int verb = text.indexOf(verbText() + ": ");
    return verb < 0 && text.endsWith(verbText()) ? text.length() - verbText().length() : verb;
  }

  private String verbText() {
    return failed() ? Steps.FAILED : Steps.RETURNED;
  }

  private static String without(String prefix, String text) {
    return text.startsWith(prefix) ? text.substring(prefix.length()) : text;
  }
}
