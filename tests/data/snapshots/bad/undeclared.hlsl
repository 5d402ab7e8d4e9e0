float4 Tint;
float4 main() : COLOR { return Tnit; }
