package dev.engram4j.internal.erase;

import static java.util.Comparator.comparing;

import dev.engram4j.Role;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.RequestWording;
import dev.engram4j.internal.text.RequestWording.Force;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Carries out the requests to forget that a model has found, in any language. */
public record QuotedRequests(Requests requests) {

  /**
   * Withholds what a model has quoted as asked to be forgotten, but no allergy, since nobody can be
   * asked whether that is meant.
   *
   * @param quoted in the model's order, which should end with the request itself
   * @param batch the messages that it read, of which one makes the request
   */
  public void honour(List<UserPassage> quoted, List<Episode> batch) {
    if (requests.areTaken() && !quoted.isEmpty()) {
      requestIn(batch.stream().filter(one -> one.role() == Role.USER).toList(), quoted)
          .filter(request -> !isOfEverything(request) && !wasRuledOn(request))
          .filter(
              any ->
                  quoted.stream()
                      .map(UserPassage::source)
                      .noneMatch(one -> batch.contains(one) && isOfEverything(one)))
          .ifPresent(
              request ->
                  requests.eraser().take(request.scope(), state -> select(state, request, quoted)));
    }
  }

  /** Among several speakers or imports, only its own quote tells whose request it is. */
  private static Optional<Episode> requestIn(List<Episode> messages, List<UserPassage> quoted) {
    Episode last = quoted.get(quoted.size() - 1).source();
    List<Episode> own = messages;
    if (messages.stream().map(QuotedRequests::voiceOf).distinct().count() > 1) {
      if (!messages.contains(last)
          || quoted.stream().map(UserPassage::text).distinct().count() < 2) {
        return Optional.empty();
      }
      own = messages.stream().filter(one -> voiceOf(one).equals(voiceOf(last))).toList();
    }
    List<Episode> cited = quoted.stream().map(UserPassage::source).toList();
    return own.stream()
        .max(
            comparing((Episode one) -> cited.contains(one) || asking(one).findAny().isPresent())
                .thenComparing(Episode::time)
                .thenComparing(Episode::place));
  }

  private static Selection select(OwnerState state, Episode request, List<UserPassage> quoted) {

    Asker asker = Asker.at(request.scope(), request.speaker(), request.turnId(), request.time());
    List<UserPassage> meant =
        Stream.concat(quoted.stream(), asking(request))
            .filter(one -> state.holds(one.source().serial()) && asker.reaches(one.source(), state))
            .filter(one -> !Cue.ALLERGY.isIn(one.text()))
            .filter(one -> !hiding(state, asker, request, List.of(one)).takesAllergy())
            .toList();
    return meant.isEmpty() ? new Selection(Fate.TIDY) : hiding(state, asker, request, meant);
  }

  /** A model's fact goes with its sentence, since its value may be in other words. */
  private static Selection hiding(
      OwnerState state, Asker asker, Episode request, List<UserPassage> passages) {
    Selection selection = asker.hiding(request.text());
    Subjects subjects = new Subjects(state, asker, selection);
    for (UserPassage one : passages) {
      subjects.add(one);
      Set<Long> terms = Mentions.tellingTerms(one.text());
      selection.add(
          state.sources().statedIn(one.source()).stream()
              .filter(fact -> asker.reaches(fact, state))
              .filter(
                  fact ->
                      terms.containsAll(
                          Mentions.tellingTerms(FactMentions.sentenceOf(fact, one.source()))))
              .toList());
    }
    return Copies.add(state, subjects.selection());
  }

  /** Returns the clauses in which the rules see a request. */
  private static Stream<UserPassage> asking(Episode message) {
    return RequestWording.in(message.text()).filter(found -> found.force() != Force.FAINT).stream()
        .flatMap(found -> found.clauses().stream())
        .map(clause -> new UserPassage(message, clause));
  }

  private static boolean isOfEverything(Episode message) {
    return RequestWording.in(message.text()).filter(one -> one.target().isWholesale()).isPresent();
  }

  /**
   * An undo stores the request anew, in its old place, and perhaps before the model has read it.
   */
  private static boolean wasRuledOn(Episode request) {
    return request.serial() != request.place() && RequestWording.in(request.text()).isPresent();
  }

  /** Returns a message's speaker, with the start that the ids of its import's turns share. */
  private static List<Object> voiceOf(Episode message) {
    int shared = Asker.isImported(message) ? message.turnId().lastIndexOf('-') + 1 : 0;
    return List.of(message.speaker(), message.turnId().substring(0, shared));
  }
}
