package dev.engram4j.internal.memory;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.engram4j.FactDraft;
import dev.engram4j.Facts;
import dev.engram4j.Hit;
import dev.engram4j.MemoryItem;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.Standing;
import dev.engram4j.internal.recall.Instructions;
import dev.engram4j.internal.support.Limits;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The standing part of one scope's block. It is read by a recall, so it is what the model gets, and
 * it is changed through facts, so it needs nothing of its own in the store.
 */
public record ScopedStanding(
    Recaller recaller, Function<MemoryScope, Facts> factsOf, MemoryScope scope)
    implements Standing {
  /** A put replaces all of a key's values, so this is a key that nobody would choose by chance. */
  private static final String PINNED = "always_true";

  private static final int MOST_CHARS = 400;

  public ScopedStanding {
    requireNonNull(scope, "scope");
  }

  @Override
  public List<Line> list() {
    return listed(recaller.standing(scope))
        .map(ScopedStanding::lineOf)
        .sorted(comparing(Line::part).thenComparing(Line::time))
        .toList();
  }

  @Override
  public Line instruct(String text) {
    if (scope.ownerKind() == MemoryScope.OwnerKind.SHARED) {
      throw new IllegalArgumentException(
          "A shared space cannot give instructions. Give this one to a user, or pin it.");
    }
    return add(Instructions.KEY, Hit.Part.INSTRUCTIONS, text);
  }

  @Override
  public Line pin(String text) {
    return add(PINNED, Hit.Part.ALWAYS_TRUE, text);
  }

  @Override
  public boolean remove(String id) {
    requireNonNull(id, "id");
    List<Hit> hits = recaller.standing(scope);
    Optional<Hit> line = listed(hits).filter(hit -> lineOf(hit).id().equals(id)).findFirst();
    line.ifPresent(hit -> remove(hit, hits));
    return line.isPresent();
  }

  private void remove(Hit line, List<Hit> hits) {
    if (!(line.memory() instanceof SemanticFact fact)) {
      lift(line, hits);
    } else if (line.part() == Hit.Part.INSTRUCTIONS) {
      factsOf.apply(scope).retract(fact.key(), fact.value());
    } else {
      factsOf.apply(scope).pin(fact.id(), false);
    }
  }

  /** Lifts a sentence where it was said, and so for every agent that was sent it. */
  private void lift(Hit sentence, List<Hit> hits) {
    MemoryItem message = sentence.memory();
    Facts facts = factsOf.apply(message.scope());
    boolean isAlone = hits.stream().filter(hit -> hit.memory().equals(message)).count() == 1;
    for (Hit hit : hits) {
      if (hit.memory() instanceof SemanticFact noted
          && isDrawnFromInstruction(hit)
          && Instructions.isOne(noted)
          && hit.passage().equals(sentence.passage())) {
        // Only a fact that has ended is pinned anew when it is said again. But its ending may
        // lift the whole message, so it is merely unpinned if that holds another instruction.
        if (isAlone) {
          facts.retract(noted.key(), noted.value());
        } else {
          facts.pin(noted.id(), false);
        }
      }
    }
    // A sentence leaves the standing part once a fact that rests on it has ended.
    FactDraft draft = FactDraft.of(Instructions.KEY, sentence.passage());
    SemanticFact lifted = facts.add(draft.episodeIds(List.of(message.id())));
    facts.retract(lifted.key(), lifted.value());
  }

  private Line add(String key, Hit.Part part, String text) {
    String words = Limits.nonBlank("line", requireNonNull(text, "text").strip(), MOST_CHARS);
    SemanticFact fact = factsOf.apply(scope).add(FactDraft.of(key, words).text(words).pinned());
    return new Line(fact.id(), part, fact.text(), fact.time());
  }

  private static Stream<Hit> listed(List<Hit> hits) {
    return hits.stream().filter(hit -> !isDrawnFromInstruction(hit));
  }

  /** Returns whether a hit is a fact that is shown as an instruction with a hit of its own. */
  public static boolean isDrawnFromInstruction(Hit hit) {
    return hit.part() == Hit.Part.INSTRUCTIONS
        && hit.memory() instanceof SemanticFact fact
        && fact.origin() != SemanticFact.Origin.APPLICATION;
  }

  private static Line lineOf(Hit hit) {
    MemoryItem memory = hit.memory();
    if (memory instanceof SemanticFact) {
      return new Line(memory.id(), hit.part(), memory.text(), memory.time());
    }
    String id = memory.id() + "#" + memory.text().indexOf(hit.passage());
    return new Line(id, hit.part(), hit.passage(), memory.time());
  }
}
