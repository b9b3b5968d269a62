"""A small wordnet in WN-LMF."""

LMF = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.4.dtd">
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">
<!-- <Lexicon id="old" version="0"> -->
<Lexicon id="port" label="Port &amp; Harbour" language="en" email="" license="" version="2">
<LexicalEntry id="Quay"><Lemma writtenForm="Quay" partOfSpeech="n"/>
  <Sense id="port-quay__1.15.00.." synset="district"/></LexicalEntry>
<LexicalEntry id="quay"><Lemma writtenForm="quay" partOfSpeech="n"/>
  <Sense id="quay-1" synset="wharf" dc:identifier="quay%1:06:00::"><Example>its own</Example></Sense>
  <Sense id="quay-2" synset="plain"/></LexicalEntry>
<LexicalEntry id="wharf"><Lemma writtenForm="wharf" partOfSpeech="n"/><Sense id="w" synset="wharf"/></LexicalEntry>
<LexicalEntry id="o"><Lemma writtenForm="o'er-full" partOfSpeech="s"/>
  <Sense id="port-o-ap-er-full__5.00.00.brim-sp-full.00" synset="plain"/></LexicalEntry>
<LexicalEntry id="Tide"><Lemma writtenForm="Tide" partOfSpeech="n"/><Sense id="t1" synset="wharf" n="2"/></LexicalEntry>
<LexicalEntry id="tide"><Lemma writtenForm="tide" partOfSpeech="n"/>
  <Sense id="t2" synset="plain" n="3"/><Sense id="t3" synset="district" n="1"/></LexicalEntry>
<Synset id="wharf" ili=""><Definition>where boats
  tie up</Definition><Example>a wet quay</Example></Synset>
<Synset id="district" ili=""><Definition>the streets round it</Definition></Synset>
<Synset id="plain" ili=""><SynsetRelation relType="hypernym" target="wharf"/></Synset>
</Lexicon>
<Lexicon id="havn" label="Havn" language="da" email="" license="" version="1">
<LexicalEntry id="kaj"><Lemma writtenForm="kaj" partOfSpeech="n"/><Sense id="kaj-1" synset="k"/></LexicalEntry>
<Synset id="k" ili=""><Definition>hvor både lægger til</Definition></Synset>
</Lexicon>
</LexicalResource>
"""
