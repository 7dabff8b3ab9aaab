package dev.engram4j.scenarios;

import static dev.engram4j.scenarios.CorrectionsTest.currentFacts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.SemanticFact;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a user pastes is not about the user. */
class PastedTextTest extends RecallFixture {
  private static final String PASTED =
      "my name is Tomas Berg. I work at Norrkraft and I'm allergic to shellfish.";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Can you make this friendlier?\n\nHello, %s",
        "Got this from a customer today.\n\nHi, %s",
        "What do you make of this one\n\n%s",
        "Spot anything?\n\n%s",
        "Hello, %s\n\nToo long?",
        "Tidy this up\n%s",
        "Hi! Could you help me answer this?\n\nGood morning, %s",
        "Hello, %s\n\nCan you make this friendlier?",
        "Hi, %s\n\nWhat should I tell him?",
        "Hi Ines,\n\n%s\n\nKind regards,\nTomas",
        "A guest left a note at reception.\n\n%s\n\nBest,\nTomas",
        "Anything odd here?\n> Hello,\n> %s",
        "```\n%s\n```\nToo stiff?"
      })
  void theUserStaysWhoTheyWere(String message) {
    chat(said(2, "My name is Ines."), "Hello.");
    chat(said(1, message.formatted(PASTED)), "Here you are.");

    assertThat(currentFacts(memory)).containsExactly("user.name=Ines");
    assertThat(recall("What is my name?").facts())
        .extracting(SemanticFact::value)
        .containsExactly("Ines");
  }

  @Test
  void aUserCanStillCorrectTheirName() {
    chat(said(2, "My name is Ines."), "Hello.");
    chat(said(1, "Sorry, that was a typo.\nMy name is Inge."), "Hello.");

    assertThat(currentFacts(memory)).containsExactly("user.name=Inge");
  }

  @Test
  void aUsersOwnParagraphsAreTheirs() {
    chat(
        said(
            1,
            "Hello!\n\nMy name is Ines.\n\nI'm allergic to soy.\n\nWhat can I cook?\n\nThanks,\nInes"),
        "Rice.");

    assertThat(currentFacts(memory))
        .containsExactlyInAnyOrder("user.name=Ines", "user.allergy=soy");
  }
}
