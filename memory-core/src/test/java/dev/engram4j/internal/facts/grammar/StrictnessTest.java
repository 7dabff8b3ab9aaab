package dev.engram4j.internal.facts.grammar;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.FactDraft;
import dev.engram4j.spi.FactProposal;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StrictnessTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "That way we have a single function for both cases.",
        "I have a set of classes, and I need you to write the entry point.",
        "I write this note so I can check the import.",
        "I made a lot of progress.",
        "I have a spreadsheet with twelve tabs.",
        "I ran the migration and I got a timeout.",
        "I've tried restarting the daemon.",
        "I'm using a nested loop.",
        "I'm writing a regex.",
        "I'm planning to refactor the parser.",
        "I'm in Vim.",
        "I run with elevated rights.",
        "I'm short on time."
      })
  void theTaskAtHandYieldsNoFact(String message) {
    assertThat(facts(message)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "I prefer quiet, leafy streets.",
        "I hate novels that end badly.",
        "I like the second itinerary.",
        "I have a mild allergy."
      })
  void aFragmentYieldsNoFact(String message) {
    assertThat(facts(message)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "I'm using Python to rename some photos.",
        "Explain monads. Be concise.",
        "What is a tort? No jargon.",
        "I'm Methodist.",
        "Our stack is Kotlin.",
        "I'm vegan and I'm gluten-free.",
        "I don't eat pork.",
        "I'm Head of Sales at Northwind.",
        "My name is spelt differently."
      })
  void whatNotEveryTurnNeedsIsNotPinned(String message) {
    assertThat(facts(message)).noneMatch(FactDraft::isPinned);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"Call me Jo.", "Keep it short.", "From now on, be concise. What is a tort?"})
  void whatIsMeantToLastIsPinned(String message) {
    assertThat(facts(message)).singleElement().matches(FactDraft::isPinned);
  }

  private static List<FactDraft> facts(String message) {
    return new LocalExtractor()
        .extract(List.of(Said.user(message)), List.of()).stream().map(FactProposal::fact).toList();
  }
}
