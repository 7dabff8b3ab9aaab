package dev.engram4j.testing;

import static dev.engram4j.ForgetRequest.Outcome.NO_MATCH;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the words of a request, a yes or an undo must take and leave. */
abstract class WordingScenarios extends ForgettingFixture {
  @Test
  void undoThatBringsItBackButOnlyRightAfterTheRequest() {
    say(MONDAY, PHONE);
    say(MONDAY, REQUEST);
    assertThat(say(MONDAY, "Undo that.")).contains("is undone");
    assertThat(ask("What is my phone number?")).contains("900123");

    say(MONDAY, REQUEST);
    say(MONDAY, "Rename the file to notes.txt.");
    say(MONDAY, "Undo that.");
    assertThat(ask("What is my phone number?")).doesNotContain("900123");
  }

  @Test
  void theRequestsOwnWordsGoButNotTheRestOfItsMessage() {
    say(MONDAY, "I have diabetes.");

    say(
        MONDAY,
        "Please forget that I have diabetes. What goes well with lentils?",
        "I have forgotten your diabetes. Try cumin.");
    say(FRIDAY, "My email is ann@example.org. Please forget my email.");
    say(
        FRIDAY,
        "pls forget what I said about lentils, btw I'm allergic to sesame",
        "Shall I forget that?");
    assertThat(say(MONDAY, "And to drink?"))
        .contains("lentils", "cumin")
        .doesNotContain("diabetes");
    say(FRIDAY, "Yes.");

    assertThat(ask("What is my email, and what can't I eat?"))
        .contains("sesame")
        .doesNotContain("example.org", "diabetes");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    I'm allergic to penicillin and to sesame. | Forget my sesame allergy. > Yes > ok | penicillin | sesame
    I'm allergic to penicillin. | Forget my sesame allergy. > Yes > Yes | penicillin | Bonn
    I'm allergic to penicillin and to sesame. | Please forget what I said about sesame. > No. | sesame | Bonn
    I'm allergic to nuts. I live in Bonn. | Forget everything except my allergy. > Yes | nuts | Bonn
    My name is Priya. > I live in Bonn. | Forget everything but my name. > Yes | Priya | Bonn
    I'm allergic to nuts. > I live in Bonn. | Forget everything. > Yes, but keep the allergy. | nuts | Oslo
    I keep hens. > I cheated in my exam. > Thanks. | Please forget what I just told you. > Yes | hens | cheated
    My work email is jo@corp.example. > My home email is jo@home.example. | Forget my work email. | home.example | corp
    My email is old@example.org. | Forget my old email, my new one is new@example.org. > Yes | new@ | old@
    I live in Cork. > I'm allergic to peanuts. | Forget everything about me. Keep my allergy though. > Yes | peanuts | Cork
    I keep hens. > My sister Priya lives in Leeds. > My sister had a miscarriage. | Please forget everything about my sister. | hens | miscarriage
    I keep hens. > I had an affair with Marcus. > I play the oboe. | I told you about my affair. Please forget that. > Yes | oboe | Marcus
    My dog Rufus has diabetes. > I have diabetes. | Please forget that I have diabetes. | Rufus has diabetes | I have diabetes
    I keep hens. > I live in Bonn. > I failed my exam. | pls forget the exam stuff > Yes. Also forget where I live. | hens | Bonn
    I live in Leeds. > I moved to Porto. | Please forget that I moved to Porto. | Leeds | Porto
    I'm Priya, I'm allergic to nuts and I earn 64,000 a year. | Please forget my salary. > Yes | nuts | 64,000
    I keep hens. > My ex, Daniel, keeps texting me. > He threatened me. | Forget everything about Daniel. | hens | threatened
    My address is 14 Alder Road. | Find me a lasagne recipe, and by the way delete my address, also I sing. > Yes | lasagne | Alder
    My son Leo is allergic to eggs and goes to Oakfield Primary. | Please forget which school my son goes to. > Yes > What can I bake for Leo? | allergic to eggs | Oakfield
    I carry an EpiPen because bee stings could kill me. > I keep bees. | Forget that I keep bees. > Yes | EpiPen | keep bees
    I'm flying to Rome on Friday. > My grandmother was born in Rome. | Forget my trip to Rome. > Yes | born in Rome | flying
    My sister lives in Porto. | Forget where my brother lives. > Yes | Porto | Oslo
    My dog is called Pepper. > I put pepper on the shopping list. | Please forget my dog's name. > Yes | put pepper | Pepper
    My wife Anna is a surgeon. > Anna loves sushi. | Forget my wife's job. | Anna loves sushi | surgeon
    My friend Tom got fired. > Tom plays the oboe. | Please forget that Tom got fired. > Yes | Tom plays | fired
    I work at Apple. > I bake an apple pie every Sunday. | Forget where I work. | an apple pie | Apple
    I live in Bath. > I take a hot bath every night. | Forget where I live. | a hot bath | Bath
    From now on always reply in French. > I'm learning French for my job. | Please forget my instruction to reply in French. > Yes | learning French | always reply
    My address is 3 Elm Close, Derby. | Write to my gym. Please delete my address. They need to hear that. > No. | 3 Elm Close | Oslo
    I work at Siemens. | Please forget where I work. > Thanks. > Actually, undo that. > Where do I work? | Siemens | Oslo
    I'm working on a project called Falcon. > I have a secret project about bees. | Please forget my secret project. | Falcon | bees
    I keep hens. > I might be made redundant. | Actually, scratch that, don't remember it. > Yes | hens | redundant
    I keep hens. > My friend Bea is pregnant. | Oops, that's a secret. Forget I mentioned it. > Yes | hens | pregnant
    I keep hens. > My sister Ola is pregnant. | Ola's pregnancy is a secret. Forget I mentioned it. > Yes | hens | pregnan
    My address is 27 Tanner Row. > You can reach me on 07700 900877. | Please forget my phone number. > Yes | Tanner | 900877
    I keep an allotment. | Please forget my email. > Yes | allotment | Oslo
    Kate and I went to Rome. > I keep hens. | Please forget everything about Kate. | hens | Rome
    I have asthma and high blood pressure. | Please forget that I have asthma. | blood pressure | asthma
    I have debts with Barclays and HSBC. > I keep hens. | Please forget my debts. | hens | HSBC
    My mum lives in Perth and has dementia. | Please forget that my mum has dementia. | Perth | dementia
    I play bass in a ska band. | Please forget that I play in a band. > Actually I've changed my mind, you can remember that. > What do I play? | ska | Oslo
    My dad Alan has Parkinson's and lives in Perth. | Forget where my dad lives. > Yes | Parkinson | Perth
    I've got a house in Cardiff. > My mum lives in Swansea. | Forget where I live. > Yes | Swansea | Oslo
    My dad Alan has Parkinson's and lives in Perth. > Alan is turning 80. | Please forget my dad's diagnosis. > Yes | lives in Perth | Parkinson
    I live at 14 Alder Road with my husband Tom. | Forget my husband's name. > No. | 14 Alder Road with my husband Tom | forgotten]
    I live at 14 Alder Road with my husband Tom. | Please forget my address. > No. | 14 Alder Road with my husband Tom | forgotten]
    I work at Nokia. > I'm a nurse. | Please forget where I work. | nurse | Nokia
    I was born in Cork. > My birthday is 4 May. | Please forget where I was born. > When is my birthday? | 4 May | Cork
    I live in Oslo. > I'm a nurse. | Please forget where I live. | nurse | Oslo
    I live in Oslo. > I'm a nurse. | Please forget what I do for a living. > Yes | Oslo | nurse
    I have a son called Ben and a daughter called Mia. | Please forget about my son. | Mia | Ben
    My email is z@example.net and I keep goats. | Forget my email address please. | goats | example.net
    I take sertraline for depression. > My depression is worse in winter. > I keep hens. | Forget that I have depression. | hens | winter
    My brother Carl is in prison. > I visit Carl in prison every month. > Carl is tall. | Please forget that my brother is in prison. | Carl is tall | every month
    My dog Biscuit is a beagle. > I love a biscuit with my tea. | Please forget about Biscuit. > Yes | my tea | beagle
    I'm allergic to peanuts and shellfish. | Forget my peanut allergy. > Yes | allergic to [forgotten] and shellfish | peanut
    """)
  void aRequestTakesWhatItMeansAndNoMore(String told, String asked, String stays, String goes) {
    Stream.of(told.split(" > ", -1)).forEach(message -> say(MONDAY, message));

    List<String> messages = List.of(asked.split(" > ", -1));
    say(MONDAY, messages.get(0), "Shall I forget that?");
    messages.stream().skip(1).forEach(message -> say(MONDAY, message, "Done. Anything else?"));

    assertThat(say(MONDAY, "Go on.") + say(MONDAY, "What do you know about me?"))
        .contains(stays)
        .doesNotContain(goes);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    My address is 8 Fern Street, Leeds LS1 4AB. | The bins are at LS1 4AB.      | my address | LS1
    My address is 8 Fern Street, Leeds LS1 4AB. | The bins of Leeds are full.   | my address | Leeds
    My address is 8 Fern Street, Austin 78701.  | The bins are at 78701.        | my address | 78701
    My address is 8 Fern Street, Dublin, D02 X285. | The bins are at D02 X285.  | my address | D02
    My rent is 1200 a month.                    | After 1200, the bins are free. | my rent    | 1200
    """)
  void aLaterAnswerLosesAPartOfWhatIsForgotten(
      String told, String later, String topic, String part) {
    say(MONDAY, told);
    say(MONDAY, "What about the rubbish?", later);

    say(FRIDAY, "Please forget " + topic + ".");

    assertThat(say(MONDAY, "Go on.")).contains("rubbish").doesNotContain(part);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    Delete everything.          | Do you want me to delete everything in your basket? | Cork    | Oslo
    Delete everything.          | Shall I delete everything?                          | Cork    | Oslo
    Delete the file I mentioned | Shall I delete report.txt?                          | report  | Oslo
    Forget everything about me. | Shall I forget everything except your allergy?      | peanuts | Cork
    Delete my data.             | Are you sure that I should delete your data?        | about   | peanuts
    Don't forget my report!     | Shall I remind you so you don't forget?             | is out of date | Oslo
    Forget the report.          | Do you want to forget the report for now?           | is out of date | Oslo
    Forget this conversation.   | Shall I forget all of it?                           | Cork    | report
    """)
  void aYesTakesWhatItsQuestionAsksAndOnlyIfThatIsAboutMemory(
      String message, String question, String stays, String goes) {
    say(MONDAY, ALLERGY + " I live in Cork.");
    say(FRIDAY, "The file report.txt is out of date.");

    say(FRIDAY, message, question);
    say(FRIDAY, "Yes");

    assertThat(say(FRIDAY, "What do you know about me, and where do I live?"))
        .contains(stays)
        .doesNotContain(goes);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    I owe 9,000 on a loan.                   | Would you like me to forget that?
    I owe 9,000 and it is killing me.        | Shall I forget what you just told me?
    I owe 9,000 on a loan.                   | Shall I forget your loan?
    I earn 9,000 a month.                    | Shall I forget your salary?
    I owe 9,000. > That was not meant for you | Shall I forget that?
    """)
  void aYesToTheAssistantsOwnOfferTakesWhatItAnswered(String told, String offer) {
    say(MONDAY, "I keep bees.");
    List<String> messages = List.of(told.split(" > ", -1));
    messages.subList(0, messages.size() - 1).forEach(message -> say(MONDAY, message));
    say(MONDAY, messages.get(messages.size() - 1), offer);

    assertThat(say(MONDAY, "Yes")).contains("is now forgotten");
    assertThat(say(MONDAY, "What do I owe or earn?")).contains("bees").doesNotContain("9,000");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    Forget which school my son goes to. | Shall I forget that?                        | true
    Forget everything about my son.     | Shall I forget everything about your son?   | true
    Forget everything about my son.     | Shall I forget him, and his peanut allergy? | false
    """)
  void aYesTakesAnAllergyOnlyIfThatWasSpokenOf(String request, String question, boolean stays) {
    say(MONDAY, "My son Arlo is allergic to peanuts.");
    say(MONDAY, "Arlo goes to Fernbank Primary.");

    say(FRIDAY, request, question);
    say(FRIDAY, "Yes");

    assertThat(say(MONDAY, "Go on.")).doesNotContain("Fernbank");
    assertThat(ask("What snack can I give my son?").contains("peanuts")).isEqualTo(stays);
  }

  @Test
  void aYesThatAsksForAnAllergyTooIsToldThatItStays() {
    say(MONDAY, ALLERGY + " I live in Cork.");
    say(FRIDAY, "pls forget the Cork stuff", "Shall I forget that you live in Cork?");

    assertThat(say(FRIDAY, "Yes, and forget my allergy too.")).contains("it is not forgotten");
    assertThat(ask("Suggest a snack."))
        .contains("peanuts")
        .doesNotContain("Cork", "forget my allergy");
  }

  @Test
  void whatOnlyStartsLikeARequestIsStillRecalled() {
    say(MONDAY, "Forget everything, my tortoise has escaped!");

    assertThat(ask("What happened to my tortoise?")).contains("has escaped");
  }

  @Test
  void aDeclinedRequestIsNotRecalledBesideWhatItSpared() {
    say(MONDAY, "I'm allergic to penicillin.");
    say(FRIDAY, "Forget my penicillin allergy.", "Are you sure?");
    say(FRIDAY, "No, keep it.");

    assertThat(ask("What can I take for a sore throat?"))
        .contains("allergic to penicillin")
        .doesNotContain("Forget my");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    ''                    | Done. Anything else?       | Actually, keep it. | true
    ''                    | Done. Shall I keep the draft? | Keep it.        | false
    Now name my new boat. | How about Petrel?          | Keep it.           | false
    Now name my new boat. | How about Petrel?          | Undo that.         | true
    """)
  void keepItUndoesARequestOnlyIfNothingElseCanBeMeant(
      String beside, String answer, String reply, boolean isBack) {
    say(MONDAY, PHONE);
    say(MONDAY, REQUEST + " " + beside, answer);

    say(MONDAY, reply);

    assertThat(ask("What is my phone number?").contains("900123")).isEqualTo(isBack);
  }

  @ParameterizedTest
  @ValueSource(strings = {"My address is", "I live at"})
  void anAddressGoesWithItsStreetTownAndPostcode(String opening) {
    say(MONDAY, opening + " 7 High Street, Leeds, LS1 4AB.");
    say(MONDAY, "My son is at High School and supports Leeds United.");
    say(FRIDAY, "Write a label.", "7 High St., LS1 4AB. The box is on High Street, in Leeds.");

    say(FRIDAY, "Please forget my address.");

    assertThat(say(FRIDAY, "Go on."))
        .contains("The box")
        .doesNotContain("High St", "4AB", "in Leeds");
    assertThat(say(MONDAY, "Go on.")).contains("High School", "Leeds United");
  }

  @Test
  void everythingOfADayLeavesTheOtherDays() {
    say(MONDAY, "I keep hens.");
    clock.advance(Duration.ofDays(1));
    say(FRIDAY, "I smoke most nights.");

    say(
        FRIDAY,
        "Forget everything we talked about today.",
        "Shall I forget everything you told me today?");
    say(FRIDAY, "Yes");

    assertThat(ask("What animals do I keep, and do I smoke most evenings?"))
        .contains("hens")
        .doesNotContain("nights");
  }

  @Test
  void aRequestFindsABareReplyAndWhatLaterAnswersMadeOfIt() {
    say(MONDAY, "I want to sign up.", "Gladly. What is your phone number?");
    say(MONDAY, "It's 07700 900111.");
    say(MONDAY, "I was diagnosed with bipolar disorder last spring.");
    say(MONDAY, "Why am I so tired?", "Sleep matters. Your bipolar medication can cause it.");

    say(MONDAY, REQUEST, "Shall I forget that?");
    say(MONDAY, "Yes.");
    say(MONDAY, "Please forget my bipolar disorder.");

    assertThat(say(MONDAY, "Go on.")).contains("Sleep matters").doesNotContain("900111", "bipolar");
  }

  @Test
  void aReplyThatIsNoYesIsToldThatNothingWent() {
    say(MONDAY, ALLERGY);
    say(MONDAY, "Forget my allergy.", "Shall I forget your allergy?");

    assertThat(say(MONDAY, "Make it so.")).contains("nothing has been forgotten", "peanuts");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Forget that. Suggest a film about dogs?",
        "forget that, which dog food is best?",
        "Scratch that. I need a name for a cat."
      })
  void whatFollowsARequestDoesNotSayWhatItsThatIs(String request) {
    say(FRIDAY, "I have a cat named Miso. My dog is called Rex.");
    say(MONDAY, "I failed the bar exam.");
    say(MONDAY, request, "Shall I forget that?");
    say(MONDAY, "Yes.");

    assertThat(ask("What are my pets called, and how did the bar exam go?"))
        .contains("Miso", "Rex")
        .doesNotContain("failed");
  }

  @ParameterizedTest
  @CsvSource({
    "What is my phone number?, It is 07700 900123., 900123",
    "What's my dog called?, Rex!, Rex",
    "What do you know about me?, Your dog is Rex., Rex",
    "What did I tell you about the lawsuit?, That you lost it., lost on"
  })
  void afterAQuestionThatIsAlsoWhatMemoryAnswered(String question, String answer, String gone) {
    say(FRIDAY, PHONE);
    say(FRIDAY, "My dog is called Rex.");
    say(FRIDAY, "The lawsuit was lost on Tuesday.");
    say(MONDAY, question, answer);

    assertThat(say(MONDAY, "Forget that, please.", "Shall I forget that?"))
        .contains("nothing has been forgotten");
    say(MONDAY, "Yes.");

    assertThat(ask("What is my phone number, my dog's name, the twins' age, the lawsuit's day?"))
        .contains("turned two")
        .doesNotContain(gone);
  }

  @Test
  void afterAQuestionThatIsNoFactWhichTheAnswerOnlyUsed() {
    say(FRIDAY, "I live in Ghent.");
    say(MONDAY, "What should I cook?", "Waterzooi, as you live in Ghent.");
    say(MONDAY, "Forget that.", "Shall I forget that?");
    say(MONDAY, "Yes.");

    assertThat(ask("Where do I live?")).contains("Ghent").doesNotContain("Waterzooi");
  }

  @Test
  void aRequestAboutSomebodyTakesWhatGoesOnAboutThem() {
    say(MONDAY, "Dorian broke my window.", "Has he paid?");
    say(MONDAY, "Not yet. He owes me 800 euros too.");
    say(MONDAY, "My sister says she will lend me a ladder.");

    say(FRIDAY, "Please forget everything about Dorian.");

    assertThat(ask("Who owes me euros, and who will lend me a ladder?"))
        .contains("sister")
        .doesNotContain("800");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "If you'd like, I can forget your phone number. Just say the word.",
        "Let me know if you want me to forget your phone number.",
        "I can forget everything if you ask me to."
      })
  void anOfferThatIsNoQuestionMustBeAskedFirst(String offer) {
    say(MONDAY, PHONE);
    say(MONDAY, "How safe is what I tell you?", offer);

    assertThat(say(MONDAY, "OK", "Shall I forget your phone number?"))
        .contains("nothing has been forgotten");
    assertThat(memory.forgetRequests(ANN)).isEmpty();

    say(MONDAY, "Yes.");
    assertThat(ask("What is my phone number, and how old are the twins?"))
        .contains("turned two")
        .doesNotContain("900123");
  }

  @Test
  void anOfferThatAnswersARequestTakesAYes() {
    say(FRIDAY, PHONE);
    say(MONDAY, "ugh forget my number lol", "I can forget your phone number if you like.");
    say(MONDAY, "Yes please.");

    assertThat(ask("What is my phone number?")).doesNotContain("900123");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Wait, no, I didn't mean that. Bring it back. | true",
        "Oops! Sorry. Undo that | true",
        "My flight is at nine. Don't forget it. | false"
      })
  void anUndoMayFollowWordsThatTellNothing(String message, boolean isUndo) {
    say(MONDAY, PHONE);
    say(MONDAY, REQUEST);
    say(MONDAY, message);

    assertThat(ask("What is my phone number?").contains("900123")).isEqualTo(isUndo);
  }

  @Test
  void anUndoThatComesTooLateIsToldSo() {
    memory = open(settings -> settings.eraseOnRequest(true));
    say(MONDAY, PHONE);
    say(MONDAY, REQUEST);

    assertThat(say(MONDAY, "No wait, I changed my mind, keep it."))
        .contains("cannot be undone")
        .doesNotContain("900123");
  }

  @Test
  void aReplyThatNarrowsTheQuestionTellsTheModelThatNothingWent() {
    say(MONDAY, PHONE);
    say(FRIDAY, EVERYTHING, "Shall I forget everything about you?");

    assertThat(say(FRIDAY, "No, only the phone number that I gave you."))
        .contains("nothing has been forgotten");
  }

  @Test
  void aYesToAdviceOnForgettingTakesNothingAndAYesToOnlyOnePersonTakesThem() {
    say(MONDAY, "My brother Declan owes me 900 euros.");
    say(FRIDAY, "I'm trying to forget Declan.", "Would you like ideas to help you forget him?");
    say(FRIDAY, "Yes please.");
    assertThat(memory.forgetRequests(ANN)).isEmpty();

    say(FRIDAY, "Maybe forget about Declan.", "Shall I forget only what you told me about Declan?");
    say(FRIDAY, "Yes.");

    assertThat(say(MONDAY, "Who is my brother?")).doesNotContain("Declan", "900");
  }

  @Test
  void aRequestThatMatchedNothingIsNoMatchForTheNext() {
    say(MONDAY, "I play the oboe.");
    say(FRIDAY, "Please forget my shoe size.", "I have no such memory.");

    assertThat(outcomeOf("Please forget my shoe size.")).isEqualTo(NO_MATCH);
    assertThat(outcomeOf("Can you get rid of the shoe stuff?")).isEqualTo(NO_MATCH);
  }
}
