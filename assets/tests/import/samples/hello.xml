<?xml version="1.0" encoding="utf-8"?>
<rhubarbResult>
  <metadata>
    <soundFile>C:\lines\hello.wav</soundFile>
    <duration>1.10</duration>
  </metadata>
  <mouthCues>
    <mouthCue start="0.00" end="0.20">X</mouthCue>
    <mouthCue start="0.20" end="0.50">B</mouthCue>
    <mouthCue start="0.50" end="0.54">F</mouthCue>
    <mouthCue start="0.54" end="0.90">B</mouthCue>
    <mouthCue start="0.90" end="1.10">X</mouthCue>
  </mouthCues>
</rhubarbResult>
