package dev.engram4j.internal.erase;

import static java.util.Comparator.comparingLong;

import dev.engram4j.Role;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.RequestWording;
import dev.engram4j.internal.text.RequestWording.Force;
import dev.engram4j.internal.text.RequestWording.Target;
import java.util.List;
import java.util.stream.Stream;

/** Carries out the requests to forget that a model has found, in any language. */
public record QuotedRequests(Requests requests) {

  /**
   * Withholds what a model has quoted as asked to be forgotten, but no allergy, since nobody can be
   * asked whether that is meant.
   *
   * @param batch the messages that it read, of which one makes the request
   */
  public void honour(List<UserPassage> quoted, List<Episode> batch) {
    List<Episode> messages = batch.stream().filter(one -> one.role() == Role.USER).toList();
    List<UserPassage> asking =
        messages.stream()
            .flatMap(
                one ->
                    RequestWording.in(one.text())
                        .filter(found -> found.force() != Force.FAINT)
                        .stream()
                        .flatMap(found -> found.clauses().stream())
                        .map(clause -> new UserPassage(one, clause)))
            .toList();
    boolean isOfEverything =
        messages.stream()
            .flatMap(one -> RequestWording.in(one.text()).stream())
            .anyMatch(one -> one.target() == Target.EVERYTHING);
    if (!requests.areTaken() || quoted.isEmpty() || isOfEverything) {
      return;
    }
    Episode request =
        Stream.concat(quoted.stream(), asking.stream())
            .map(UserPassage::source)
            .filter(messages::contains)
            .max(comparingLong(Episode::place))
            .orElse(messages.get(messages.size() - 1));
    Asker asker =
        Asker.at(request.scope(), request.speaker(), request.turnId() + ".", request.time());
    requests
        .eraser()
        .take(
            request.scope(),
            state -> {
              Subjects subjects = new Subjects(state, asker, asker.hiding(request.text()));
              List<UserPassage> meant =
                  Stream.concat(
                          quoted.stream(),
                          asking.stream().filter(one -> one.source().equals(request)))
                      .filter(
                          one ->
                              state.holds(one.source().serial())
                                  && asker.reaches(one.source(), state))
                      .filter(one -> !Cue.ALLERGY.isIn(one.text()))
                      .toList();
              meant.forEach(subjects::add);
              return meant.isEmpty() ? new Selection(Fate.TIDY) : subjects.withCopies();
            });
  }
}
