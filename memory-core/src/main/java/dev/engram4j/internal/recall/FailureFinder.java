package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.agent.Steps;
import dev.engram4j.internal.agent.ToolStep;
import dev.engram4j.internal.embed.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds one owner's latest failed steps, and how like the present task each one's task was.
 *
 * <p>A task is stated by the message that opened its run and by the one that opened its turn. The
 * best match of any two counts, so a lesson stays through all the turns of a like run.
 */
final class FailureFinder {
  private static final int MOST_FAILURES = 300;

  /** "Yes, go ahead" is like any other "Yes, go ahead", and states no task. */
  private static final int FEWEST_WORDS = 2;

  private final ParsedQuery query;
  private final Corpus corpus;
  private final EpisodeTable table;
  private final ConversationLinks threads;
  private final List<StatedTask> present = new ArrayList<>();
  private final Map<Integer, Integer> openings = new HashMap<>();
  private final Map<Integer, Double> likenesses = new HashMap<>();

  /**
   * A failed step, from which a lesson can be drawn once the index is unlocked.
   *
   * @param task what the user had asked for
   * @param likeness how like that task is to the present one, from 0 to 1
   * @param isSentAnyway whether the model gets the step with the window or the digest
   * @param later the steps of its run that followed
   */
  record Failure(
      ToolStep step, String task, double likeness, boolean isSentAnyway, List<ToolStep> later) {}

  FailureFinder(ParsedQuery query, Corpus corpus) {
    this.query = query;
    this.corpus = corpus;
    table = corpus.index().episodes();
    threads = table.threads;
  }

  /** Returns the failures that the query may see, newest first. */
  List<Failure> search() {
    int[] docs =
        table
            .failuresNewestFirst()
            .filter(this::isWithinReach)
            .filter(this::mayUse)
            .limit(MOST_FAILURES)
            .toArray();
    if (docs.length == 0) {
      return List.of();
    }
    present.add(StatedTask.of(query.message, query.vectors));
    int opening = openingOf(threads.last(threads.of(query.scope)));
    if (opening != NONE) {
      present.add(taskAt(opening));
    }
    return Arrays.stream(docs).mapToObj(this::failureAt).toList();
  }

  private Failure failureAt(int doc) {
    int before = threads.previous(doc);
    int calls = before == NONE || Steps.isOutcome(table.episode(before)) ? 0 : 1;
    List<ToolStep> steps =
        ToolStep.in(
            Arrays.stream(threads.around(doc, calls, 2 * Lesson.REACH))
                .filter(this::mayUse)
                .mapToObj(table::episode)
                .toList());
    int[] task =
        IntStream.of(openingOf(doc), requestsUpTo(doc).findFirst().orElse(NONE))
            .filter(said -> said != NONE && mayUse(said))
            .distinct()
            .toArray();
    return new Failure(
        steps.get(0),
        task.length == 0 ? "" : table.episode(task[0]).text(),
        Arrays.stream(task)
            .mapToDouble(said -> likenesses.computeIfAbsent(said, this::likenessOf))
            .max()
            .orElse(0),
        corpus.inWindow().test(table.episode(doc)),
        steps.subList(1, steps.size()));
  }

  private double likenessOf(int doc) {
    StatedTask earlier = taskAt(doc);
    return present.stream().mapToDouble(task -> likeness(task, earlier)).max().orElse(0);
  }

  private double likeness(StatedTask one, StatedTask other) {
    if (Math.min(one.terms().size(), other.terms().size()) < FEWEST_WORDS) {
      return 0;
    }
    double ofWords = one.terms().likeness(other.terms());
    Vectors vectors = one.vectors();
    Vectors others = other.vectors();
    if (vectors == null || others == null) {
      return ofWords;
    }
    // Vectors see a rewording, and words see the names that tell like tasks apart.
    double cosine = query.scale.standardise(vectors.cosine(0, others, 0));
    return 1 - (1 - Math.max(0, Math.min(1, cosine))) * (1 - ofWords / 2);
  }

  private StatedTask taskAt(int doc) {
    return StatedTask.of(table.episode(doc).text(), table.vectors(doc));
  }

  /** Returns the user's first message in a doc's conversation. */
  private int openingOf(int doc) {
    if (doc == NONE) {
      return NONE;
    }
    return openings.computeIfAbsent(
        threads.of(doc), thread -> requestsUpTo(doc).reduce(NONE, (later, earlier) -> earlier));
  }

  /** Returns the user's messages in a doc's conversation up to that doc, newest first. */
  private IntStream requestsUpTo(int doc) {
    return threads.backFrom(doc).filter(at -> table.episode(at).role() == Role.USER);
  }

  private boolean isWithinReach(int doc) {
    MemoryScope scope = query.scope;
    return query.profile.reach() > 0
        || scope.conversation().isEmpty()
        || threads.of(doc) == threads.of(scope);
  }

  private boolean mayUse(int doc) {
    return corpus.mayHit(table.episode(doc));
  }

  private record StatedTask(TellingWords terms, @Nullable Vectors vectors) {
    static StatedTask of(String text, @Nullable Vectors vectors) {
      return new StatedTask(
          TellingWords.of(text), vectors == null || vectors.passages() == 0 ? null : vectors);
    }
  }
}
