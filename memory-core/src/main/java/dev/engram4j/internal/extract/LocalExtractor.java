package dev.engram4j.internal.extract;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.FactDraft;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.spi.FactExtractor;
import dev.engram4j.spi.FactProposal;
import dev.engram4j.spi.FactProposal.Action;
import java.util.List;
import java.util.Optional;

/**
 * Draws facts from English statements, with no model.
 *
 * <p>{@link Clauses} finds what a message asserts, {@link Clause} recasts each assertion in one
 * plain form, the rules of the {@link Grammar} say which fact it states or ends, and a {@link
 * Reading} turns that into proposals. Whatever a step does not understand it drops: a missed fact
 * is still in its episode, whereas a wrong one misleads every later turn.
 */
public final class LocalExtractor implements FactExtractor {
  /** The key that remembers under which speaker's name the owner writes. */
  private static final String SPEAKER = "speaker";

  private final Grammar grammar = Grammar.ENGLISH;

  @Override
  public List<FactProposal> extract(List<EpisodicEntry> episodes, List<SemanticFact> known) {
    Beliefs beliefs = new Beliefs(known);
    List<EpisodicEntry> messages = episodes.stream().filter(e -> e.role() == Role.USER).toList();
    boolean alone = messages.stream().map(EpisodicEntry::speaker).distinct().count() == 1;
    for (EpisodicEntry message : messages) {
      Reading reading = new Reading(grammar, beliefs, message, writer(message, alone, beliefs));
      Clauses.in(message.text()).forEach(reading::read);
    }
    return beliefs.proposals();
  }

  /** The first speaker to be named is taken for the owner; any other is a subject of their own. */
  private static Subject writer(EpisodicEntry message, boolean alone, Beliefs beliefs) {
    Optional<String> speaker = message.speaker().map(name -> ModelText.clip(name, 100));
    if (speaker.isEmpty()) {
      return Subject.USER;
    }
    String name = speaker.get();
    List<Beliefs.Belief> names =
        beliefs.about(SemanticFact.USER, key -> key.equals(SPEAKER) || key.equals("name"));
    if (names.stream().anyMatch(known -> known.value().equalsIgnoreCase(name))) {
      return Subject.writer(SemanticFact.USER, name);
    }
    if (!alone || !names.isEmpty() || beliefs.hasHeardUser()) {
      return Subject.writer(name, name);
    }
    beliefs.propose(
        Action.PUT,
        FactDraft.of(SPEAKER, name)
            .subject(SemanticFact.USER)
            .text("The user writes as " + name + ".")
            .origin(SemanticFact.Origin.INFERRED)
            .importance(0.1)
            .episodeIds(List.of(message.id())));
    return Subject.writer(SemanticFact.USER, name);
  }
}
