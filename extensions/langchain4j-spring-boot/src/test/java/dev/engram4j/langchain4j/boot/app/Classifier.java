package dev.engram4j.langchain4j.boot.app;

import dev.engram4j.langchain4j.boot.WithoutMemory;
import dev.langchain4j.service.spring.AiService;

@AiService
@WithoutMemory
interface Classifier {
  String classify(String ticket);
}
