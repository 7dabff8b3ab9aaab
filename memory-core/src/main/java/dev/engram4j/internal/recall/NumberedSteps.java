package dev.engram4j.internal.recall;

import dev.engram4j.internal.agent.ToolStep;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Clip;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Finds the steps of this run that a message names by position, as in "step 12" or "the 57th
 * table". No search can, since a step's text does not say where it stands.
 */
final class NumberedSteps {
  private static final Pattern POSITION =
      Pattern.compile(
          "(?i)(?:\\b(?:step|call|number|no\\.)\\s*#?|#)(\\d{1,5})\\b|\\b(\\d{1,5})(?:st|nd|rd|th)\\b");

  private static final int CHARS_READ = 2_000;
  private static final int MOST_POSITIONS = 2;
  private static final int MOST_STEPS = 3;

  /**
   * A step that may be meant.
   *
   * @param ofTool its place among the run's calls of the same tool, from 1
   */
  record Numbered(ToolStep step, int ofTool) {}

  private NumberedSteps() {}

  /** Returns the latest steps that have such a place in their run, or among their tool's calls. */
  static List<Numbered> search(ParsedQuery query, Corpus corpus) {
    List<Integer> positions =
        POSITION
            .matcher(Clip.head(query.text, CHARS_READ))
            .results()
            .map(found -> Integer.valueOf(found.group(found.group(1) == null ? 2 : 1)))
            .distinct()
            .limit(MOST_POSITIONS)
            .toList();
    if (positions.isEmpty()) {
      return List.of();
    }
    EpisodeTable table = corpus.index().episodes();
    Deque<Episode> run = new ArrayDeque<>();
    int last = table.threads.last(table.threads.of(query.scope));
    table.threads.backFrom(last).mapToObj(table::episode).forEach(run::addFirst);
    List<Numbered> found = new ArrayList<>();
    Map<String, Integer> calls = new HashMap<>();
    for (ToolStep step : ToolStep.in(run)) {
      if (step.number() == 1) {
        calls.clear();
      }
      int ofTool = calls.merge(step.tool(), 1, Integer::sum);
      if ((positions.contains(step.number()) || positions.contains(ofTool))
          && step.episodes().allMatch(corpus::mayHit)) {
        found.add(new Numbered(step, ofTool));
      }
    }
    return found.subList(Math.max(0, found.size() - MOST_STEPS * positions.size()), found.size());
  }
}
