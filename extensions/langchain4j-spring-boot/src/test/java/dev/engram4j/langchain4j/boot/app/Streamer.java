package dev.engram4j.langchain4j.boot.app;

import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.TokenStream;
import dev.langchain4j.service.UserMessage;
import dev.langchain4j.service.spring.AiService;
import dev.langchain4j.service.spring.AiServiceWiringMode;

@AiService(wiringMode = AiServiceWiringMode.EXPLICIT, streamingChatModel = "streamingModel")
interface Streamer {
  TokenStream chat(@MemoryId String conversation, @UserMessage String message);
}
