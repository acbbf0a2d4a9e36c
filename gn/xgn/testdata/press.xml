<?xml version="1.0" encoding="UTF-8"?>
<gn xmlns="http://www.clbme.bas.bg/GN" name="press" time="20" language="JavaScript">
  <transitions>
    <transition id="Sort" name="Sorts the parts" priority="2" type="OR(in-1, spare)">
      <inputs><input ref="in-1"/><input ref="spare"/></inputs>
      <outputs><output ref="heavy"/><output ref="light"/></outputs>
      <predicates default="true">
        <predicate input="in-1" output="heavy">isHeavy</predicate>
        <predicate input="spare" output="heavy">false</predicate>
      </predicates>
    </transition>
    <transition id="Press" startTime="4" lifeTime="5">
      <inputs><input ref="heavy"/></inputs>
      <outputs><output ref="done"/></outputs>
      <predicates><predicate input="heavy" output="done">true</predicate></predicates>
      <capacities>2</capacities>
    </transition>
  </transitions>
  <places>
    <place id="in-1"/>
    <place id="spare" priority="3"/>
    <place id="heavy" capacity="3" char="stamp"/>
    <place id="light" merge="true" capacity="5"/>
    <place id="done" capacity="1"/>
    <place id="unused"/>
  </places>
  <tokens>
    <generator id="part" host="in-1" type="periodic" period="3" entering="1">
      <char name="mass" type="double" history="4">7.5</char>
    </generator>
    <generator id="extra" host="spare" type="conditional" predicate="early"/>
    <token id="sample" host="in-1" priority="1" entering="1">
      <char name="mass" type="double">2</char>
      <char name="Color" type="string">no</char>
      <char name="size" type="vector">[ 1 2 3]</char>
    </token>
    <token id="lost" host="unused"/>
  </tokens>
  <functions><![CDATA[
    function isHeavy(token) { return token.chars["mass"].value > 5; } // function early() {}
    function early() { return gn.time < 2; }
    function stamp(t) { t.chars.mass.value -= 0.5; }
  ]]></functions>
</gn>
