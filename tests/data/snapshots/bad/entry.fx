float4 paint() : COLOR { return 1; }
technique T { pass P { PixelShader = compile ps_2_0 piant(); } }
